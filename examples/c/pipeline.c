/* A stencil in which each cell needs its neighbours above and to the left. The columns are split
 * among the ranks. A rank hands the end of each row to the next rank with one notified put, and
 * goes on to the next row at once, so the ranks work as a pipeline.
 *
 *   mpicc pipeline.c -o pipeline && mpiexec -n 4 ./pipeline
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

enum { ROWS = 1000, COLUMNS = 64, ROWS_READY = 0, PRIME = 1000000007 };

static int64_t power(int64_t base, int exponent) {
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % PRIME) {
    if (exponent % 2) result = result * base % PRIME;
  }
  return result;
}

/* The binomial coefficient modulo PRIME, where Fermat's little theorem does the division. */
static int64_t choose(int n, int k) {
  int64_t result = 1;
  for (int i = 1; i <= k; i++) result = result * (n - k + i) % PRIME * power(i, PRIME - 2) % PRIME;
  return result;
}

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  /* The column to the left of ours, and our last one. The grid's top and left borders are ones. */
  int64_t *halo, edge[ROWS], cells[COLUMNS];
  MPI_Win win;
  MPI_Win_allocate(ROWS * sizeof *halo, sizeof *halo, MPI_INFO_NULL, MPI_COMM_WORLD, &halo, &win);
  MPIX_Win_set_num_notify(win, MPI_INFO_NULL, 1);
  for (int i = 0; i < COLUMNS; i++) cells[i] = 1;

  MPI_Win_lock_all(0, win);
  for (int row = 0; row < ROWS; row++) {
    MPI_Count ready;
    if (rank > 0) MPIX_Win_wait_notify_value(win, ROWS_READY, row + 1, &ready);
    int64_t left = rank > 0 ? halo[row] : 1;
    for (int i = 0; i < COLUMNS; i++) left = cells[i] = (cells[i] + left) % PRIME;
    edge[row] = left;
    MPIX_Put_notify(&edge[row], 1, MPI_INT64_T, right, row, 1, MPI_INT64_T, ROWS_READY, win);
  }
  MPI_Win_unlock_all(win);

  /* The grid is Pascal's triangle. */
  int correct = edge[ROWS - 1] == choose(ROWS + (rank + 1) * COLUMNS, ROWS);
  MPI_Allreduce(MPI_IN_PLACE, &correct, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("%d rows through %d ranks: the answer is %s\n", ROWS, ranks,
           correct ? "right" : "WRONG");
  }

  MPI_Win_free(&win);
  MPI_Finalize();
  return !correct;
}
