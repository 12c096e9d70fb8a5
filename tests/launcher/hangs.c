/* Classic mistakes that hang a job of three ranks. The argument chooses one. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, *cell;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
  MPI_Win_set_name(win, "grid");
  const char *mistake = argv[1];
  puts("ready");

  if (strcmp(mistake, "kept_lock") == 0) {
    if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
      /* A lock may be deferred until the epoch needs it. */
      int value;
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
      MPI_Get(&value, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
      MPI_Win_flush(1, win);
    }
  } else if (strcmp(mistake, "missing_fence") == 0) {
    if (rank < 2) MPI_Win_fence(0, win);
  } else if (strcmp(mistake, "start_without_post") == 0 && rank == 0) {
    const int target = 1;
    MPI_Group all, targets;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, &target, &targets);
    MPI_Win_start(targets, 0, win);
    MPI_Put(&rank, 1, MPI_INT, target, 0, 1, MPI_INT, win);
    MPI_Win_complete(win);
  } else if (strcmp(mistake, "unmatched_receive") == 0 && rank == 0) {
    MPI_Recv(cell, 1, MPI_INT, 1, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  sleep(60);
  return 1;
}
