/* Goes wrong in the way that its argument names. A comment marks each line that a report names. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void store_through(volatile int *pointer) { *pointer = 1; /* the bad store */ }

static int recurse(volatile int depth) {
  return depth < 0 ? 0 : recurse(depth + 1) + 1; /* the endless recursion */
}

int main(int argc, char **argv) {
  int rank, *cell, value = 0;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &win);
  MPI_Win_set_name(win, "grid");
  *cell = 0;
  MPI_Win_lock_all(0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  const char *mishap = rank == 0 ? argv[1] : "";

  if (strcmp(mishap, "bad_rank") == 0) {
    MPI_Put(&value, 1, MPI_INT, 99, 0, 1, MPI_INT, win); /* the bad put */
  } else if (strcmp(mishap, "null_pointer") == 0) {
    store_through(NULL); /* the call that crashes */
  } else if (strcmp(mishap, "stack_overflow") == 0) {
    value = recurse(0);
  } else if (strcmp(mishap, "double_free") == 0) {
    void *volatile block = malloc(5000), *volatile neighbour = malloc(5000);
    free(block);
    free(block); /* the second free */
    free(neighbour);
  } else if (strcmp(mishap, "spin") == 0) {
    while (value == 0) {
      MPI_Fetch_and_op(NULL, &value, MPI_INT, 1, 0, MPI_NO_OP, win);
      MPI_Win_flush(1, win); /* the spinning flush */
    }
  }
  MPI_Barrier(MPI_COMM_WORLD); /* the barrier */
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
