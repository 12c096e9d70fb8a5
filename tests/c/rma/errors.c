/* Misuse gives the right class, changes nothing, and leaves the window usable. */
#include "window.h"

static const int values[2] = {7, 8};

static Window open_returning_errors(MPI_Aint count) {
  Window w = open_window(count, sizeof(int));
  MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
  return w;
}

static int put(const Window *w, int count, MPI_Aint index) {
  return MPI_Put(values, count, MPI_INT, next, at(w, next, index), count, MPI_INT, w->win);
}

static void check_untouched_and_close(Window *w) {
  const int *mine = w->base;
  CHECK_ERROR(MPI_Win_fence(0, w->win), MPI_SUCCESS);
  for (size_t i = 0; i < w->bytes / sizeof(int); i++) CHECK_EQUAL(mine[i], 0);
  MPI_Win_fence(0, w->win);
  CHECK_ERROR(put(w, 1, 0), MPI_SUCCESS);
  CHECK_ERROR(MPI_Win_fence(0, w->win), MPI_SUCCESS);
  CHECK_EQUAL(mine[0], values[0]);
  close_window(w);
}

SCENARIO(epoch_errors, EVERY_FLAVOR | PROMISE) {
  Window w = open_returning_errors(1);
  CHECK_ERROR(put(&w, 1, 0), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_unlock(next, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_unlock_all(w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_flush(next, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_complete(w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_wait(w.win), MPI_ERR_RMA_SYNC);

  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win);
  CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_lock_all(0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_free(&w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_unlock(next, w.win), MPI_SUCCESS);

  MPI_Win_start(MPI_GROUP_EMPTY, 0, w.win);
  CHECK_ERROR(MPI_Win_start(MPI_GROUP_EMPTY, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(put(&w, 1, 0), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_complete(w.win), MPI_SUCCESS);
  check_untouched_and_close(&w);
}

SCENARIO(argument_errors, EVERY_FLAVOR | PROMISE) {
  Window w = open_returning_errors(2);
  const MPI_Aint place = at(&w, next, 0);
  double real = 1;
  /* A bad rank is reported before the missing epoch. */
  CHECK_ERROR(MPI_Put(values, 1, MPI_INT, ranks, 0, 1, MPI_INT, w.win), MPI_ERR_RANK);
  CHECK_ERROR(MPI_Win_lock(-77, next, 0, w.win), MPI_ERR_LOCKTYPE);
  MPI_Win_lock_all(0, w.win);
  CHECK_ERROR(put(&w, -1, 0), MPI_ERR_COUNT);
  CHECK_ERROR(MPI_Put(values, 1, MPI_INT, next, place, 1, MPI_DATATYPE_NULL, w.win), MPI_ERR_TYPE);
  CHECK_ERROR(MPI_Accumulate(values, 1, MPI_INT, next, place, 1, MPI_INT, MPI_OP_NULL, w.win),
              MPI_ERR_OP);
  CHECK_ERROR(MPI_Compare_and_swap(&real, &real, &real, MPI_DOUBLE, next, place, w.win),
              MPI_ERR_TYPE);
  MPI_Win_unlock_all(w.win);
  check_untouched_and_close(&w);
}

/* The part of a transfer that would fit is not written either. */
SCENARIO(range_errors, FIXED | PROMISE) {
  Window w = open_returning_errors(256);
  int result = -1;
  MPI_Win_lock_all(0, w.win);
  CHECK_CAUSE(put(&w, 2, 255), MPI_ERR_RMA_RANGE, "bytes 1020..1028 of a 1024-byte window");
  CHECK_ERROR(MPI_Get(&result, 1, MPI_INT, next, 256, 1, MPI_INT, w.win), MPI_ERR_RMA_RANGE);
  CHECK_ERROR(MPI_Fetch_and_op(values, &result, MPI_INT, next, 256, MPI_SUM, w.win),
              MPI_ERR_RMA_RANGE);
  MPI_Win_unlock_all(w.win);
  CHECK_EQUAL(result, -1);
  check_untouched_and_close(&w);
}

static struct {
  MPI_Win win;
  int calls, error_class;
} handled;

static void record_error(MPI_Win *win, int *code, ...) {
  handled.win = *win;
  handled.calls++;
  MPI_Error_class(*code, &handled.error_class);
}

/* The handler outlives its handle. */
SCENARIO(error_handler, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(1, sizeof(int));
  MPI_Errhandler handler;
  MPI_Win_get_errhandler(w.win, &handler);
  CHECK(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Win_create_errhandler(record_error, &handler);
  MPI_Win_set_errhandler(w.win, handler);
  MPI_Errhandler_free(&handler);
  handled.calls = 0;
  CHECK_ERROR(MPI_Put(values, 1, MPI_INT, ranks, 0, 1, MPI_INT, w.win), MPI_ERR_RANK);
  CHECK(handled.calls == 1 && handled.win == w.win && handled.error_class == MPI_ERR_RANK);
  MPI_Win_call_errhandler(w.win, MPI_ERR_OTHER);
  CHECK(handled.calls == 2 && handled.error_class == MPI_ERR_OTHER);
  check_untouched_and_close(&w);
}
