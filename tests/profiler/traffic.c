/* Programs whose traffic is known, which test_profiler.py runs by name. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ELEMENTS = 8192, PUTS = 5000, THREADS = 3 };

static int rank, ranks, next, previous;
static double data[ELEMENTS], inbox[ELEMENTS];

static MPI_Win open_window(const char *name) {
  MPI_Win win;
  void *base;
  MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  if (name) MPI_Win_set_name(win, name);
  return win;
}

static void put_and_flush(MPI_Win win) {
  for (int i = 0; i < PUTS; i++) {
    MPI_Put(data, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, win);
    MPI_Win_flush(next, win);
  }
}

static void one_sided(const char *name) {
  MPI_Win win = open_window(name);
  MPI_Datatype column;
  MPI_Type_vector(10, 1, 4, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_lock_all(0, win);
  put_and_flush(win);
  /* Neither of these moves anything. */
  MPI_Put(data, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, 1, MPI_DOUBLE, win);
  MPI_Put(data, 1, MPI_DOUBLE, next, ELEMENTS, 1, MPI_DOUBLE, win);
  MPI_Get_c(inbox, 4096, MPI_DOUBLE, previous, 100, 4096, MPI_DOUBLE, win);
  MPI_Accumulate(data, 10, MPI_DOUBLE, 0, 8, 1, column, MPI_SUM, win);
  MPI_Fetch_and_op(data, &inbox[5000], MPI_DOUBLE, 0, 8, MPI_SUM, win);
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Type_free(&column);
}

/* On a communicator whose ranks run backwards, so its next rank is the world's previous one. */
static void messages(void) {
  MPI_Comm reversed;
  MPI_Request requests[2];
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
  const int to = ranks - 1 - previous, from = ranks - 1 - next;
  MPI_Sendrecv(data, 3, MPI_INT, to, 0, inbox, 100, MPI_INT, from, 0, reversed, MPI_STATUS_IGNORE);
  MPI_Send_init(data, 5, MPI_INT, to, 0, reversed, &requests[0]);
  MPI_Recv_init(inbox, 5, MPI_INT, from, 0, reversed, &requests[1]);
  for (int i = 0; i < 2; i++) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  MPI_Comm_free(&reversed);
}

static void known(const char *name) {
  one_sided(name);
  messages();
}

/* Rank 1 waits once, after enough quick locks that its calls are no longer timed precisely. */
static void contended(const char *name) {
  MPI_Win win = open_window(name);
  for (int i = 0; i < PUTS && rank == 1; i++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Win_unlock(0, win);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) usleep(400000);
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
  if (rank <= 1) MPI_Win_unlock(0, win);
  MPI_Win_free(&win);
}

static void *put_from_thread(void *win) {
  put_and_flush(*(MPI_Win *)win);
  return NULL;
}

/* The window is never freed. */
static void threads(const char *name) {
  MPI_Win win = open_window(name);
  pthread_t workers[THREADS];
  MPI_Win_lock_all(0, win);
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < THREADS; i++) pthread_create(&workers[i], NULL, put_from_thread, &win);
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i], NULL);
  }
  MPI_Pcontrol(0);
  put_and_flush(win);
  MPI_Pcontrol(1);
  MPI_Win_unlock_all(win);
}

static void many_windows(const char *prefix) {
  for (int i = 0; i < 1000; i++) {
    char name[64];
    snprintf(name, sizeof name, "%s %d", prefix, i);
    MPI_Win win = open_window(name);
    MPI_Win_lock_all(0, win);
    MPI_Put(data, 1, MPI_DOUBLE, next, 0, 1, MPI_DOUBLE, win);
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
  }
}

/* Rank 1 is late for every fence, or the ranks are late by turns. */
static void late_for_fences(int by_turns) {
  MPI_Win win = open_window(NULL);
  for (int step = 0; step < 12; step++) {
    if (rank == (by_turns ? step % ranks : 1)) usleep(40000);
    MPI_Win_fence(0, win); /* the uneven fence */
  }
  MPI_Win_free(&win);
}

static void hang(void) {
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Recv(data, 1, MPI_DOUBLE, next, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void sessions(void) {
  for (int round = 0; round < 2; round++) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
  }
}

int main(int argc, char **argv) {
  const char *program = argv[1], *name = argc > 2 ? argv[2] : NULL;
  int provided;
  if (strcmp(program, "sessions") == 0) return sessions(), 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  if (strcmp(program, "known") == 0) known(name);
  if (strcmp(program, "contended") == 0) contended(name);
  if (strcmp(program, "threads") == 0) threads(name);
  if (strcmp(program, "many_windows") == 0) many_windows(name);
  if (strcmp(program, "one_late") == 0) late_for_fences(0);
  if (strcmp(program, "late_by_turns") == 0) late_for_fences(1);
  if (strcmp(program, "hang") == 0) hang();
  if (strcmp(program, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 3);
  MPI_Finalize();
  return 0;
}
