/* Counts the primes below a million. The ranks draw ranges to search from a counter on rank 0, so
 * faster ranks do more of them. Rank 0 works too: it never has to serve the others.
 *
 *   mpicc task_counter.c -o task_counter && mpiexec -n 4 ./task_counter
 */
#include <mpi.h>
#include <stdio.h>

enum { RANGE = 10000, TASKS = 100, KNOWN_COUNT = 78498 };
enum { NEXT_TASK, PRIMES, SLOTS };

static int count_primes(int from, int to) {
  int count = 0;
  for (int n = from < 2 ? 2 : from; n < to; n++) {
    int divisor = 2;
    while (divisor * divisor <= n && n % divisor != 0) divisor++;
    count += divisor * divisor > n;
  }
  return count;
}

static int fetch_and_add(int slot, int amount, MPI_Win win) {
  int before;
  MPI_Fetch_and_op(&amount, &before, MPI_INT, 0, slot, MPI_SUM, win);
  MPI_Win_flush(0, win);
  return before;
}

int main(int argc, char **argv) {
  int rank, shared[SLOTS] = {0};
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create(shared, rank == 0 ? sizeof shared : 0, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD,
                 &win);

  MPI_Win_lock_all(0, win);
  for (int task; (task = fetch_and_add(NEXT_TASK, 1, win)) < TASKS;) {
    fetch_and_add(PRIMES, count_primes(task * RANGE, (task + 1) * RANGE), win);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  const int primes = fetch_and_add(PRIMES, 0, win);
  MPI_Win_unlock_all(win);

  if (rank == 0) {
    printf("%d primes below %d, which is %s\n", primes, RANGE * TASKS,
           primes == KNOWN_COUNT ? "right" : "WRONG");
  }
  MPI_Win_free(&win);
  MPI_Finalize();
  return primes != KNOWN_COUNT;
}
