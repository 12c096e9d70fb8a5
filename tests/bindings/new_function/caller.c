#include <mpi.h>
#include <stdio.h>

int main(void) {
  short items[3] = {0};
  MPI_Init(NULL, NULL);
  MPIX_Comm_fill(MPI_COMM_WORLD, items, 2, MPI_SHORT, 1);
  printf("%d %d %d\n", items[0], items[1], items[2]);
  return MPI_Finalize();
}
