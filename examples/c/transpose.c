/* Transposes a matrix whose rows are split among the ranks. Each rank gets its columns straight
 * from the owners: derived types do the reordering, with no buffer in between.
 *
 *   mpicc transpose.c -o transpose && mpiexec -n 4 ./transpose
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 100 }; /* For each rank. */

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int order = ROWS * ranks, first_row = ROWS * rank;
  const size_t bytes = sizeof(double) * ROWS * order;
  double *matrix = malloc(bytes), *transposed = malloc(bytes);
  for (int i = 0; i < ROWS * order; i++) matrix[i] = (double)first_row * order + i;

  /* The same square of elements, row by row and column by column. */
  MPI_Datatype by_rows, column, by_columns;
  MPI_Type_vector(ROWS, ROWS, order, MPI_DOUBLE, &by_rows);
  MPI_Type_vector(ROWS, 1, order, MPI_DOUBLE, &column);
  MPI_Type_create_hvector(ROWS, 1, sizeof(double), column, &by_columns);
  MPI_Type_commit(&by_rows);
  MPI_Type_commit(&by_columns);

  MPI_Win win;
  MPI_Win_create(matrix, (MPI_Aint)bytes, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT, win);
  for (int owner = 0; owner < ranks; owner++) {
    MPI_Get(transposed + (size_t)owner * ROWS, 1, by_columns, owner, first_row, 1, by_rows, win);
  }
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

  int wrong = 0;
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < order; x++)
      wrong += transposed[y * order + x] != (double)x * order + first_row + y;
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0)
    printf("Transposed a %d x %d matrix, with %d wrong elements\n", order, order, wrong);

  MPI_Win_free(&win);
  MPI_Type_free(&by_rows);
  MPI_Type_free(&by_columns);
  MPI_Type_free(&column);
  free(matrix);
  free(transposed);
  MPI_Finalize();
  return wrong != 0;
}
