#include <pthread.h>

#include "harness.h"

static MPI_Comm noted_comm;
static int noted_code;

static void note_error(MPI_Comm *owner, int *code, ...) {
  noted_comm = *owner;
  noted_code = *code;
}

static int send_to(int target) { return MPI_Send(NULL, 0, MPI_INT, target, 0, comm); }

SCENARIO(the_code_is_the_class_and_its_string_has_the_cause, ONCE | PROMISE) {
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  CHECK_EQUAL(send_to(777), MPI_ERR_RANK);
  CHECK_CAUSE(MPI_ERR_RANK, MPI_ERR_RANK, "MPI_ERR_RANK in MPI_Send");
  CHECK_CAUSE(send_to(888), MPI_ERR_RANK, "888");
}

static void *fail_differently(void *unused) {
  CHECK_CAUSE(send_to(999), MPI_ERR_RANK, "999");
  return unused;
}

SCENARIO(each_thread_keeps_its_own_cause, ONCE | PROMISE) {
  pthread_t thread;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int code = send_to(777);
  pthread_create(&thread, NULL, fail_differently, NULL);
  pthread_join(thread, NULL);
  CHECK_CAUSE(code, MPI_ERR_RANK, "777");
}

SCENARIO(a_handler_outlives_its_handle, ONCE) {
  MPI_Errhandler handler;
  MPI_Comm heir;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_dup(comm, &heir);
  MPI_Comm_get_errhandler(heir, &handler);
  MPI_Comm_set_errhandler(heir, handler);
  MPI_Errhandler_free(&handler);
  CHECK_EQUAL(MPI_Comm_call_errhandler(heir, MPI_ERR_IO), MPI_SUCCESS);
  CHECK(noted_comm == heir && noted_code == MPI_ERR_IO);
  MPI_Comm_free(&heir);
}

SCENARIO(an_error_without_an_object_goes_to_comm_self, ONCE | PROMISE) {
  MPI_Errhandler handler;
  int size;
  MPI_Comm_create_errhandler(note_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
  CHECK_CAUSE(MPI_Comm_size(MPI_COMM_NULL, &size), MPI_ERR_COMM, "MPI_COMM_NULL");
  CHECK(noted_comm == MPI_COMM_SELF && noted_code == MPI_ERR_COMM);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_File_set_errhandler(MPI_FILE_NULL, handler), MPI_ERR_ERRHANDLER, "communicators");
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

SCENARIO(added_classes_and_codes_come_and_go, ONCE | PROMISE) {
  int error_class, code, *last, flag;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  MPI_Add_error_string(code, "out of cheese");
  CHECK_CAUSE(code, error_class, "out of cheese");
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &flag);
  CHECK(error_class > MPI_ERR_LASTCODE && *last == error_class);
  CHECK_CAUSE(MPI_Remove_error_class(error_class), MPI_ERR_ARG, "still has 1 codes");
  CHECK_CAUSE(MPI_Remove_error_code(code), MPI_ERR_ARG, "still has a string");
  CHECK_CAUSE(MPI_Add_error_string(MPI_ERR_RANK, "mine"), MPI_ERR_ARG, "predefined");
  CHECK_EQUAL(MPI_Remove_error_string(code), MPI_SUCCESS);
  CHECK_EQUAL(MPI_Remove_error_code(code), MPI_SUCCESS);
  CHECK_EQUAL(MPI_Remove_error_class(error_class), MPI_SUCCESS);
  CHECK_CAUSE(MPI_Error_class(code, &flag), MPI_ERR_ARG, "no error code");
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
