/* Whole lives of a process, which test_lifecycle.py runs by name. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int rank;

static void start(void) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

/* Rank 1 goes on, and the others wait for a message that never comes. */
static void start_and_single_out(void) {
  start();
  if (rank != 1) MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void fatal_error(void) {
  start_and_single_out();
  printf("last words");
  MPI_Send(NULL, 0, MPI_INT, 777, 0, MPI_COMM_WORLD);
}

static void fatal_added_code(void) {
  int code;
  start_and_single_out();
  MPI_Add_error_code(MPI_ERR_IO, &code);
  MPI_Add_error_string(code, "out of cheese");
  MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
}

static void abort_job(void) {
  start_and_single_out();
  MPI_Abort(MPI_COMM_WORLD, 42);
}

static void call_too_early(void) { MPI_Barrier(MPI_COMM_WORLD); }

static void call_too_late(void) {
  start();
  MPI_Finalize();
  MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

static void init_twice(void) {
  start();
  start();
}

static void handler_of_the_world_alone(void) {
  int size;
  start();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  printf("%d\n", MPI_Type_size(MPI_DATATYPE_NULL, &size));
  MPI_Finalize();
}

static void ignore_file_errors(void) {
  MPI_File file;
  start();
  MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_File_sync(file);
  MPI_File_close(&file);
  MPI_Finalize();
}

static int say_goodbye(MPI_Comm comm, int key, void *word, void *extra) {
  int finalized;
  (void)comm, (void)key, (void)extra;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalized(&finalized);
  if (rank == 0) printf("%s %d\n", (const char *)word, finalized);
  return MPI_SUCCESS;
}

static void finalize_callbacks(void) {
  int keys[2];
  start();
  for (int i = 0; i < 2; i++) {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &keys[i], NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, keys[i], i == 0 ? "first" : "second");
  }
  MPI_Finalize();
}

static MPI_Session session;

static void open_session(void) { MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session); }

/* Prints how many ranks took part. */
static void use_and_close_session(void) {
  MPI_Group group;
  MPI_Comm comm;
  int members = 1;
  MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
  MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
  MPI_Allreduce(MPI_IN_PLACE, &members, 1, MPI_INT, MPI_SUM, comm);
  MPI_Comm_rank(comm, &rank);
  if (rank == 0) printf("%d\n", members);
  MPI_Comm_disconnect(&comm);
  MPI_Group_free(&group);
  MPI_Session_finalize(&session);
}

static void sessions_around_the_world(void) {
  open_session();
  use_and_close_session();
  start();
  open_session();
  MPI_Finalize();
  use_and_close_session();
  open_session();
  use_and_close_session();
}

static void session_ends_in_an_exit_handler(void) {
  atexit(use_and_close_session);
  open_session();
}

static void child_exits_between_sessions(void) {
  open_session();
  MPI_Session_finalize(&session);
  if (fork() == 0) exit(0);
  wait(NULL);
  open_session();
  use_and_close_session();
}

static void setting_written_before_init(void) {
  int provided, index, count, value = -1;
  MPI_T_cvar_handle handle;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_cvar_get_index("TRANSOM_SPIN_MICROSECONDS", &index);
  MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
  if (MPI_T_cvar_write(handle, &value) != MPI_T_ERR_INVALID) exit(1);
  MPI_T_cvar_read(handle, &value);
  value++;
  MPI_T_cvar_write(handle, &value);
  start();
  MPI_T_cvar_read(handle, &value);
  printf("%d\n", value);
  MPI_Finalize();
}

static int refuse_copy(MPI_Comm comm, int key, void *extra, void *in, void *out, int *flag) {
  (void)comm, (void)key, (void)extra, (void)in, (void)out, (void)flag;
  return MPI_ERR_QUOTA;
}

static int print_deleted(MPI_Comm comm, int key, void *value, void *extra) {
  (void)key, (void)extra;
  printf("%s of the %s\n", (const char *)value, comm == MPI_COMM_WORLD ? "world" : "copy");
  return MPI_SUCCESS;
}

static void duplicate_fails_halfway(void) {
  int copied, refused;
  MPI_Comm copy;
  start();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_create_keyval(MPI_COMM_DUP_FN, print_deleted, &copied, NULL);
  MPI_Comm_create_keyval(refuse_copy, MPI_COMM_NULL_DELETE_FN, &refused, NULL);
  MPI_Comm_set_attr(MPI_COMM_WORLD, copied, "cache");
  MPI_Comm_set_attr(MPI_COMM_WORLD, refused, NULL);
  if (MPI_Comm_dup(MPI_COMM_WORLD, &copy) != MPI_ERR_QUOTA || copy != MPI_COMM_NULL) exit(1);
  MPI_Finalize();
}

static void print_settings(void) {
  int provided;
  char name[128];
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  for (int index = 0, length = sizeof name;
       MPI_T_cvar_get_info(index, name, &length, 0, 0, 0, 0, 0, 0, 0) == MPI_SUCCESS;
       index++, length = sizeof name) {
    puts(name);
  }
}

#define LIFE(name) \
  { #name, name }

static const struct {
  const char *name;
  void (*run)(void);
} lives[] = {LIFE(fatal_error),
             LIFE(fatal_added_code),
             LIFE(abort_job),
             LIFE(call_too_early),
             LIFE(call_too_late),
             LIFE(init_twice),
             LIFE(handler_of_the_world_alone),
             LIFE(ignore_file_errors),
             LIFE(finalize_callbacks),
             LIFE(sessions_around_the_world),
             LIFE(session_ends_in_an_exit_handler),
             LIFE(child_exits_between_sessions),
             LIFE(setting_written_before_init),
             LIFE(duplicate_fails_halfway),
             LIFE(print_settings)};

int main(int argc, char **argv) {
  for (size_t i = 0; argc == 2 && i < sizeof lives / sizeof *lives; i++) {
    if (strcmp(argv[1], lives[i].name) != 0) continue;
    lives[i].run();
    return 0;
  }
  return 2;
}
