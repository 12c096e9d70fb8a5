/* Heat spreads along a ring of cells that is split among the ranks. In each step, every rank puts
 * its two edge cells into its neighbours' halos.
 *
 *   mpicc halo.c -o halo -lm && mpiexec -n 4 ./halo
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { CELLS = 64, STEPS = 500 };

int main(int argc, char **argv) {
  int rank, ranks;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;

  /* heat[1] to heat[CELLS] are ours. heat[0] and heat[CELLS + 1] are the halo. */
  double *heat;
  MPI_Win win;
  MPI_Win_allocate((CELLS + 2) * sizeof(double), sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD,
                   &heat, &win);
  const double angle = 2 * acos(-1) / (CELLS * ranks);
  for (int i = 1; i <= CELLS; i++) heat[i] = sin(angle * (rank * CELLS + i));

  for (int step = 0; step < STEPS; step++) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Put(&heat[1], 1, MPI_DOUBLE, left, CELLS + 1, 1, MPI_DOUBLE, win);
    MPI_Put(&heat[CELLS], 1, MPI_DOUBLE, right, 0, 1, MPI_DOUBLE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);

    double before = heat[0];
    for (int i = 1; i <= CELLS; i++) {
      const double here = heat[i];
      heat[i] = (before + 2 * here + heat[i + 1]) / 4;
      before = here;
    }
  }

  /* A sine wave keeps its shape, and shrinks by a known factor in each step. */
  const double decay = pow((1 + cos(angle)) / 2, STEPS);
  double error = 0;
  for (int i = 1; i <= CELLS; i++) error += fabs(heat[i] - decay * sin(angle * (rank * CELLS + i)));
  MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  const int correct = error < 1e-9 * ranks;
  if (rank == 0) {
    printf(
        "%d steps on %d ranks: the error against the exact solution is %.1e, so the answer is %s\n",
        STEPS, ranks, error, correct ? "right" : "WRONG");
  }

  MPI_Win_free(&win);
  MPI_Finalize();
  return !correct;
}
