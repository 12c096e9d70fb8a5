/* Two connected jobs, and the ways in which one may end.
 * usage: PROGRAM spawn [on=HOSTS] | accept | connect, and then STEP...
 * The side that was spawned, or has connected, is the second. A step that starts with "1:" or "2:"
 * is for the last rank of that side alone. Ports are published in the name service. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static MPI_Comm other;
static int side, rank, ranks;

static MPI_Comm meet(char **argv) {
  char port[MPI_MAX_PORT_NAME] = "";
  MPI_Comm inter;
  side = strcmp(argv[1], "connect") == 0 ? 2 : 1;
  if (strcmp(argv[1], "spawn") == 0) {
    MPI_Info info;
    MPI_Info_create(&info);
    if (argv[2] && strncmp(argv[2], "on=", 3) == 0) MPI_Info_set(info, "host", argv[2] + 3);
    MPI_Comm_spawn(argv[0], argv + 1, 2, info, 0, MPI_COMM_WORLD, &inter, NULL);
    MPI_Info_free(&info);
  } else if (side == 1) {
    if (rank == 0) {
      MPI_Open_port(MPI_INFO_NULL, port);
      MPI_Publish_name("service", MPI_INFO_NULL, port);
      printf("%d %s\n", getpid(), port);
    }
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
  } else {
    if (getenv("PORT")) {
      snprintf(port, sizeof port, "%s", getenv("PORT"));
    } else {
      MPI_Lookup_name("service", MPI_INFO_NULL, port);
    }
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter);
  }
  return inter;
}

/* Every rank adds one to a counter on the first. */
static void count(void) {
  int *counter, total, near;
  MPI_Comm merged, host;
  MPI_Win win;
  MPI_Intercomm_merge(other, side == 2, &merged);
  MPI_Win_allocate(sizeof *counter, 1, MPI_INFO_NULL, merged, &counter, &win);
  *counter = 0;
  MPI_Win_fence(0, win);
  MPI_Accumulate(&(int){1}, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(0, win);
  total = *counter;
  MPI_Win_free(&win);
  MPI_Comm_split_type(merged, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &near);
  MPI_Comm_free(&host);
  MPI_Comm_free(&merged);
  if (side == 1 && rank == 0) printf("%d ranks, %d here\n", total, near);
}

static void perform(const char *step) {
  char host[100] = "";
  gethostname(host, sizeof host - 1);
  if (strcmp(step, "count") == 0) count();
  if (strcmp(step, "barrier") == 0) MPI_Barrier(other);
  if (strcmp(step, "disconnect") == 0) MPI_Comm_disconnect(&other);
  if (strcmp(step, "receive") == 0) MPI_Recv(NULL, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
  if (strcmp(step, "identify") == 0) printf("%d\n", getpid());
  if (strcmp(step, "host") == 0) printf("%d on %s\n", side, host);
  if (strcmp(step, "print") == 0) printf("side %d\n", side);
  if (strcmp(step, "nap") == 0) usleep(700000);
  if (strcmp(step, "pause") == 0) sleep(60);
  if (strcmp(step, "die") == 0) raise(SIGKILL);
  if (strcmp(step, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 7);
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_get_parent(&other);
  side = 2;
  if (other == MPI_COMM_NULL) other = meet(argv);
  for (int i = 2; i < argc; i++) {
    if (argv[i][1] != ':') perform(argv[i]);
    if (argv[i][0] == '0' + side && rank == ranks - 1) perform(argv[i] + 2);
  }
  MPI_Finalize();
  return 0;
}
