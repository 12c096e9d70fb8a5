/* Prints which MPI it runs on, and a sum that it makes by one-sided calls. */
#include <mpi.h>
#include <stdio.h>

int sum_on_any_mpi(void) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int rank, length, sum = 0, one = 1;
  MPI_Win win;
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(&sum, sizeof sum, sizeof sum, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
  MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  MPI_Win_free(&win);
  MPI_Get_library_version(version, &length);
  if (rank == 0) printf("%.7s %d\n", version, sum);
  fflush(stdout);
  return MPI_Finalize();
}
