/* The values that differ between ABIs, where the sample of the C suite does not reach them. */
#include <malloc.h>
#include <pthread.h>

#include "harness.h"

/* Open MPI still exports these, but its header hides them. */
#ifdef OPEN_MPI
#undef MPI_LB
#undef MPI_UB
extern struct ompi_predefined_datatype_t ompi_mpi_lb, ompi_mpi_ub;
#define MPI_LB ((MPI_Datatype)&ompi_mpi_lb)
#define MPI_UB ((MPI_Datatype)&ompi_mpi_ub)
#endif

SCENARIO(special_ranks_and_tags, ONCE) {
  MPI_Status status;
  int value = 7, count = -1, translated;
  status.MPI_ERROR = 12345;
  MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, comm, &status);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG && count == 0);
  CHECK_EQUAL(status.MPI_ERROR, 12345);

  MPI_Group group;
  MPI_Comm_group(comm, &group);
  MPI_Group_translate_ranks(group, 1, (int[]){MPI_PROC_NULL}, group, &translated);
  CHECK_EQUAL(translated, MPI_PROC_NULL);
  MPI_Group_free(&group);
  CHECK(group == MPI_GROUP_NULL);

  /* -3 is the standard ABI's MPI_PROC_NULL. */
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Send(&value, 1, MPI_INT, -3, 0, comm), MPI_ERR_RANK);
  CHECK_ERROR(MPI_Recv(&value, 1, MPI_INT, rank, -2, comm, &status), MPI_ERR_TAG);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
}

SCENARIO(a_special_address_is_its_own_address, ONCE) {
  MPI_Aint address;
  MPI_Get_address(MPI_IN_PLACE, &address);
  CHECK(address == (MPI_Aint)MPI_IN_PLACE);
}

SCENARIO(many_requests_and_statuses, ONCE) {
  enum { N = 100 };
  int sent[N], received[N], count;
  MPI_Request requests[2 * N];
  MPI_Status statuses[2 * N];
  for (int i = 0; i < N; ++i) {
    sent[i] = i;
    MPI_Irecv(&received[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[i]);
    MPI_Isend(&sent[i], 1, MPI_INT, next, i, comm, &requests[N + i]);
    CHECK(requests[N + i] != MPI_REQUEST_NULL);
  }
  MPI_Waitall(2 * N, requests, statuses);
  for (int i = 0; i < N; ++i) {
    MPI_Get_count(&statuses[i], MPI_INT, &count);
    CHECK(statuses[i].MPI_SOURCE == previous && statuses[i].MPI_TAG == i && count == 1);
    CHECK(received[i] == i && requests[i] == MPI_REQUEST_NULL);
  }
}

static void add_ints(void *in, void *inout, int *length, MPI_Datatype *type) {
  CHECK(*type == MPI_INT);
  for (int i = 0; i < *length; ++i) ((int *)inout)[i] += ((int *)in)[i];
}

SCENARIO(a_reduction_gets_its_own_handle, ONCE) {
  /* More operations than there are trampolines. */
  MPI_Op op;
  for (int i = 0; i < 2000; ++i) {
    MPI_Op_create(add_ints, 1, &op);
    MPI_Op_free(&op);
  }
  int sum = 1;
  MPI_Op_create(add_ints, 1, &op);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, comm);
  MPI_Op_free(&op);
  CHECK_EQUAL(sum, ranks);
}

static int handled_code;
static void note_error(MPI_Comm *owner, int *code, ...) {
  CHECK(*owner == MPI_COMM_SELF);
  handled_code = *code;
}

SCENARIO(handlers_and_added_codes, ONCE) {
  MPI_Errhandler handler;
  int added_class, code, found, *last, flag;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  CHECK_EQUAL(MPI_Send(&code, 1, MPI_INT, 5, 0, MPI_COMM_SELF), MPI_ERR_RANK);
  CHECK_EQUAL(handled_code, MPI_ERR_RANK);

  MPI_Add_error_class(&added_class);
  MPI_Add_error_code(added_class, &code);
  MPI_Error_class(code, &found);
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &flag);
  CHECK(added_class > MPI_ERR_LASTCODE && found == added_class && *last == added_class);
  MPI_Comm_call_errhandler(MPI_COMM_SELF, code);
  CHECK_EQUAL(handled_code, code);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

static int query(void *calls, MPI_Status *status) {
  status->MPI_SOURCE = MPI_PROC_NULL;
  MPI_Status_set_elements_x(status, MPI_BYTE, 0x7654321f71234567);
  MPI_Status_set_cancelled(status, 1);
  return ++*(int *)calls, MPI_SUCCESS;
}
static int release(void *calls) { return ++*(int *)calls, MPI_SUCCESS; }
static int cancel(void *calls, int is_complete) { return MPI_ERR_OTHER; }

SCENARIO(a_generalized_request_fills_a_status, ONCE) {
  int calls = 0, is_cancelled;
  MPI_Request request;
  MPI_Status status;
  MPI_Count bytes;
  MPI_Grequest_start(query, release, cancel, &calls, &request);
  MPI_Grequest_complete(request);
  MPI_Wait(&request, &status);
  MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  MPI_Test_cancelled(&status, &is_cancelled);
  CHECK(calls == 2 && status.MPI_SOURCE == MPI_PROC_NULL && is_cancelled);
  CHECK_EQUAL(bytes, 0x7654321f71234567);
}

/* 19 is the standard ABI's MPI_DISTRIBUTE_DFLT_DARG. */
SCENARIO(a_block_size_of_19, ONCE) {
  MPI_Datatype type, element;
  MPI_Aint unused;
  int size, integers[8];
  MPI_Type_create_darray(2, 0, 1, (int[]){20}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){19},
                         (int[]){2}, MPI_ORDER_FORTRAN, MPI_CHAR, &type);
  MPI_Type_size(type, &size);
  CHECK_EQUAL(size, 19);
  MPI_Type_get_contents(type, 8, 0, 1, integers, &unused, &element);
  CHECK(integers[4] == MPI_DISTRIBUTE_CYCLIC && integers[5] == 19);
  CHECK(integers[7] == MPI_ORDER_FORTRAN && element == MPI_CHAR);
  MPI_Type_free(&type);
}

SCENARIO(bounds_by_markers, ONCE) {
  MPI_Datatype type;
  MPI_Aint lower, extent;
  MPI_Type_create_struct(3, (int[]){1, 1, 1}, (MPI_Aint[]){-4, 0, 20},
                         (MPI_Datatype[]){MPI_LB, MPI_INT, MPI_UB}, &type);
  MPI_Type_get_extent(type, &lower, &extent);
  CHECK(lower == -4 && extent == 24);
  MPI_Type_free(&type);
}

SCENARIO(a_long_string_is_cut_to_the_abis_limit, ONCE) {
  char name[201] = {0}, result[MPI_MAX_OBJECT_NAME + 1];
  int length;
  memset(name, 'n', 200);
  result[MPI_MAX_OBJECT_NAME] = '!';
  MPI_Comm_set_name(comm, name);
  MPI_Comm_get_name(comm, result, &length);
  CHECK(length == MPI_MAX_OBJECT_NAME - 1 && result[length] == '\0' && result[length + 1] == '!');
}

SCENARIO(an_ignored_handle_may_hold_anything, ONCE) {
  int all[ranks];
  const MPI_Datatype type = rank == 0 ? MPI_INT : (MPI_Datatype)0x5eadbee0;
  MPI_Gather(&rank, 1, MPI_INT, all, 1, type, 0, comm);
  if (rank == 0) CHECK_EQUAL(all[ranks - 1], ranks - 1);
}

SCENARIO(every_rank_gets_the_codes_of_a_failed_spawn, ONCE) {
  int codes[3] = {-7, -7, -7};
  MPI_Comm children;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Comm_spawn("./no such program", MPI_ARGV_NULL, rank == 0 ? 2 : 1000,
                             MPI_INFO_NULL, 0, comm, &children, codes),
              MPI_ERR_SPAWN);
  CHECK(codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN && codes[2] == -7);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
}

SCENARIO(a_status_of_all_ones_can_be_set, ONCE) {
  MPI_Status status;
  int is_cancelled;
  memset(&status, 0xff, sizeof status);
  MPI_Status_set_cancelled(&status, 0);
  MPI_Test_cancelled(&status, &is_cancelled);
  CHECK(!is_cancelled);
}

SCENARIO(every_hint_can_be_looked_up, ONCE) {
  char key[MPI_MAX_INFO_KEY + 1];
  int count, length, is_found;
  MPI_Info info;
  MPI_Comm_get_info(comm, &info);
  MPI_Info_get_nkeys(info, &count);
  CHECK(count > 0);
  for (int i = 0; i < count; ++i) {
    MPI_Info_get_nthkey(info, i, key);
    MPI_Info_get_valuelen(info, key, &length, &is_found);
    if (!is_found) FAIL("%s is listed, but not found", key);
  }
  MPI_Info_free(&info);
}

static int note_state(MPI_Comm owner, int keyval, void *seen, void *state) {
  *(void **)seen = state;
  return MPI_SUCCESS;
}

SCENARIO(freed_keyvals_leave_nothing_behind, ONCE) {
  enum { KEYVALS = 20000 };
  const size_t before = mallinfo2().uordblks;
  for (intptr_t i = 1; i <= KEYVALS; ++i) {
    int keyval;
    void *seen = NULL;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_state, &keyval, (void *)i);
    MPI_Comm_set_attr(comm, keyval, &seen);
    MPI_Comm_delete_attr(comm, keyval);
    MPI_Comm_free_keyval(&keyval);
    CHECK(seen == (void *)i);
  }
  CHECK(mallinfo2().uordblks < before + 8 * KEYVALS);
}

static void *add_classes_and_reduce(void *own) {
  for (int i = 0; i < 200; ++i) {
    int added, *last, flag, sum = 1;
    MPI_Add_error_class(&added);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &flag);
    const int seen = *last;
    MPI_Op op;
    MPI_Op_create(add_ints, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, op, *(MPI_Comm *)own);
    MPI_Op_free(&op);
    CHECK(sum == ranks && seen >= added && *last == seen);
  }
  return NULL;
}

SCENARIO(threads_share_attributes_and_callbacks, ONCE) {
  pthread_t threads[3];
  MPI_Comm own[3];
  for (int i = 0; i < 3; ++i) MPI_Comm_dup(comm, &own[i]);
  for (int i = 0; i < 3; ++i) pthread_create(&threads[i], NULL, add_classes_and_reduce, &own[i]);
  for (int i = 0; i < 3; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; i < 3; ++i) MPI_Comm_free(&own[i]);
}
