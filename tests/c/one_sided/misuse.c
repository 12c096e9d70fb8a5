/* Each misuse names its cause, and changes nothing. */
#include "window.h"

enum { COUNT = 256 };

static const int ones[4] = {1, 1, 1, 1};

static Window open_returning_errors(void) {
  Window w = open_window(COUNT, sizeof(int));
  MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Win_lock_all(0, w.win), MPI_SUCCESS);
  return w;
}

static void check_untouched_and_close(Window *w) {
  settle(w);
  for (int i = 0; i < COUNT; i++) CHECK_EQUAL(((int *)w->base)[i], 0);
  CHECK_ERROR(MPI_Win_unlock_all(w->win), MPI_SUCCESS);
  close_window(w);
}

static MPI_Datatype two_ints(int stride) {
  MPI_Datatype type;
  MPI_Type_vector(2, 1, stride, MPI_INT, &type);
  MPI_Type_commit(&type);
  return type;
}

/* The last three would wrap around to a place inside the window. */
SCENARIO(bounds_cover_types_and_overflow, FIXED | PROMISE) {
  Window w = open_returning_errors();
  MPI_Datatype forwards = two_ints(COUNT), backwards = two_ints(-1);
  const MPI_Aint wraps = (MPI_Aint)1 << 62;
  char cause[64];
  snprintf(cause, sizeof cause, "bytes 0..1028 of a 1024-byte window on rank %d", next);
  CHECK_CAUSE(MPI_Put(ones, 2, MPI_INT, next, 0, 1, forwards, w.win), MPI_ERR_RMA_RANGE, cause);
  CHECK_ERROR(MPI_Put(ones, 2, MPI_INT, next, 0, 1, backwards, w.win), MPI_ERR_RMA_RANGE);
  CHECK_ERROR(MPI_Accumulate(ones, 4, MPI_INT, next, COUNT - 3, 4, MPI_INT, MPI_SUM, w.win),
              MPI_ERR_RMA_RANGE);
  CHECK_ERROR(MPI_Put(ones, 1, MPI_INT, next, -1, 1, MPI_INT, w.win), MPI_ERR_RMA_RANGE);
  CHECK_ERROR(MPI_Put(ones, 1, MPI_INT, next, wraps, 1, MPI_INT, w.win), MPI_ERR_RMA_RANGE);
  CHECK(MPI_Put_c(ones, wraps + 1, MPI_INT, next, 0, wraps + 1, MPI_INT, w.win) != MPI_SUCCESS);
  CHECK(MPI_Accumulate_c(ones, wraps + 1, MPI_INT, next, 0, wraps + 1, MPI_INT, MPI_SUM, w.win) !=
        MPI_SUCCESS);
  MPI_Type_free(&forwards);
  MPI_Type_free(&backwards);
  check_untouched_and_close(&w);
}

static void never_called(void *in, void *in_out, int *count, MPI_Datatype *type) {
  FAIL("a user's operation ran on %p %p %p %p", in, in_out, (void *)count, (void *)type);
}

SCENARIO(bad_types_and_operations, EVERY_FLAVOR | PROMISE) {
  Window w = open_returning_errors();
  const MPI_Aint place = at(&w, next, 0);
  MPI_Datatype derived = two_ints(2), uncommitted, mixed;
  MPI_Op own;
  int result[4] = {-1, -1, -1, -1};
  MPI_Type_contiguous(2, MPI_INT, &uncommitted);
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_FLOAT},
                         &mixed);
  MPI_Type_commit(&mixed);
  MPI_Op_create(never_called, 1, &own);
  CHECK_ERROR(MPI_Put(ones, 2, MPI_INT, next, place, 1, uncommitted, w.win), MPI_ERR_TYPE);
  CHECK(MPI_Put(ones, 4, MPI_INT, next, place, 2, MPI_INT, w.win) != MPI_SUCCESS);
  CHECK(MPI_Get(result, 1, MPI_INT, next, place, 2, MPI_INT, w.win) != MPI_SUCCESS);
  CHECK_ERROR(MPI_Put(NULL, 1, MPI_INT, next, place, 1, MPI_INT, w.win), MPI_ERR_BUFFER);
  CHECK_ERROR(MPI_Accumulate(ones, 1, MPI_INT, next, place, 1, MPI_FLOAT, MPI_SUM, w.win),
              MPI_ERR_TYPE);
  CHECK_ERROR(MPI_Accumulate(ones, 1, mixed, next, place, 1, mixed, MPI_SUM, w.win), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_Accumulate(ones, 1, MPI_INT, next, place, 1, MPI_INT, own, w.win), MPI_ERR_OP);
  CHECK_ERROR(MPI_Accumulate(ones, 1, MPI_INT, next, place, 1, MPI_INT, MPI_NO_OP, w.win),
              MPI_ERR_OP);
  CHECK_ERROR(MPI_Accumulate(ones, 1, MPI_FLOAT, next, place, 1, MPI_FLOAT, MPI_BOR, w.win),
              MPI_ERR_OP);
  CHECK_ERROR(MPI_Fetch_and_op(ones, result, derived, next, place, MPI_SUM, w.win), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_Compare_and_swap(ones, ones, result, derived, next, place, w.win), MPI_ERR_TYPE);
  CHECK(MPI_Get_accumulate(ones, 2, MPI_INT, result, 1, MPI_INT, next, place, 2, MPI_INT, MPI_SUM,
                           w.win) != MPI_SUCCESS);
  CHECK_CAUSE(MPI_Put(ones, 1, MPI_INT, 123456, place, 1, MPI_INT, w.win), MPI_ERR_RANK, "123456");
  CHECK_CAUSE(MPI_Put(ones, -789, MPI_INT, next, place, 1, MPI_INT, w.win), MPI_ERR_COUNT, "-789");
  MPI_Op_free(&own);
  MPI_Type_free(&mixed);
  MPI_Type_free(&derived);
  MPI_Type_free(&uncommitted);
  check_untouched_and_close(&w);
  CHECK_EQUAL(result[0], -1);
}

SCENARIO(epochs_do_not_nest, ALLOCATE | HEAP | DYNAMIC | PROMISE) {
  Window w = open_returning_errors();
  CHECK_ERROR(MPI_Win_lock_all(0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_unlock(next, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_start(MPI_GROUP_EMPTY, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_fence(0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_unlock_all(w.win), MPI_SUCCESS);

  MPI_Win_post(MPI_GROUP_EMPTY, 0, w.win);
  CHECK_ERROR(MPI_Win_post(MPI_GROUP_EMPTY, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_free(&w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_wait(w.win), MPI_SUCCESS);

  int fetched;
  MPI_Win_fence(0, w.win);
  MPI_Get(&fetched, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win);
  CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_free(&w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_fence(1 << 20, w.win), MPI_ERR_ASSERT);
  CHECK_ERROR(MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win), MPI_SUCCESS);
  CHECK_ERROR(MPI_Put(ones, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win),
              MPI_ERR_RMA_SYNC);

  MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, w.win);
  if (ranks > 1)
    CHECK_ERROR(MPI_Put(ones, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win),
                MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_unlock(rank, w.win), MPI_SUCCESS);
  MPI_Win_lock_all(0, w.win);
  check_untouched_and_close(&w);
}

/* An error with no valid window goes to MPI_COMM_SELF. */
SCENARIO(null_and_freed_windows, ALLOCATE | PROMISE) {
  Window w = open_window(1, sizeof(int));
  MPI_Win freed = w.win;
  char name[MPI_MAX_OBJECT_NAME];
  int length;
  close_window(&w);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN);
  CHECK_ERROR(MPI_Put(ones, 1, MPI_INT, next, 0, 1, MPI_INT, freed), MPI_ERR_WIN);
  CHECK_ERROR(MPI_Win_free(&freed), MPI_ERR_WIN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Win_get_name(MPI_WIN_NULL, name, &length);
  CHECK(strcmp(name, "MPI_WIN_NULL") == 0);
}

/* CTest reads what this prints as the job ends. */
SCENARIO(fatal_range_error, HEAP | PROMISE | BY_NAME) {
  static const char data[1024];
  Window w = open_window(sizeof data, 1);
  MPI_Win_fence(0, w.win);
  if (rank == 0) MPI_Put(data, sizeof data, MPI_BYTE, next, 1, sizeof data, MPI_BYTE, w.win);
  MPI_Win_fence(0, w.win);
  FAIL("the job outlived a fatal error");
}
