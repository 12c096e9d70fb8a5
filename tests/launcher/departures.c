/* "departures CALL": the last rank finalizes, and the others wait for it in CALL. With a second
 * argument it is only late, and does its part. Rank 0 then outlasts it. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, last;
static char data[1 << 20];
static MPI_Win win;

static void exchange(const char *call) {
  MPI_Request request;
  MPI_Group world, other;
  const int peer = last - rank;
  if (strcmp(call, "MPI_Barrier") == 0) MPI_Barrier(MPI_COMM_WORLD);
  if (strcmp(call, "MPI_Bcast") == 0) MPI_Bcast(data, sizeof data, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (strcmp(call, "MPI_Win_fence") == 0) MPI_Win_fence(0, win);
  if (rank != 0 && rank != last) return;

  if (strcmp(call, "MPI_Send") == 0) {
    if (rank == 0) MPI_Send(data, sizeof data, MPI_CHAR, peer, 0, MPI_COMM_WORLD);
    if (rank != 0)
      MPI_Recv(data, sizeof data, MPI_CHAR, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  } else if (strcmp(call, "MPI_Win_complete") == 0) {
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &peer, &other);
    if (rank == 0) MPI_Win_start(other, 0, win), MPI_Win_complete(win);
    if (rank != 0) MPI_Win_post(other, 0, win), MPI_Win_wait(win);
  } else if (rank == last) {
    /* The data leaves only when this rank is in MPI_Finalize. */
    MPI_Isend(data, sizeof data, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  } else {
    if (strcmp(call, "MPI_Probe") == 0) MPI_Probe(peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (strcmp(call, "MPI_Recv") == 0) {
      MPI_Recv(data, sizeof data, MPI_CHAR, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
      MPI_Irecv(data, sizeof data, MPI_CHAR, peer, 0, MPI_COMM_WORLD, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }
}

int main(int argc, char **argv) {
  const int is_only_late = argc > 2;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &last);
  last--;
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  if (rank == last && is_only_late) usleep(1300000);
  if (rank != last || is_only_late) exchange(argv[1]);
  if (rank == 0) usleep(200000);
  MPI_Finalize();
  puts("finished");
  return 0;
}
