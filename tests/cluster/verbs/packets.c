/* Prints how many packets Soft-RoCE sends for each of some operations between two ranks, in both
 * directions and with acknowledgements. It uses only standard MPI, so that others can run it. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROUNDS = 16, MEBIBYTE = 1 << 20, COLUMN = 1024 };
enum { PUT, GET, LONG_PUT, LONG_GET, COLUMN_PUT, VECTOR_SUM, LOCKED_PUT, LONG_SEND, OPERATIONS };

static const char *const names[] = {"put, 8 B",          "get, 8 B",        "put, 1 MiB",
                                    "get, 1 MiB",        "put to a column", "sum of 1,024 doubles",
                                    "lock, put, unlock", "send, 1 MiB"};
static char *data;
static MPI_Datatype column;
static MPI_Win win;

static long count_packets(void) {
  long packets = 0;
  /* The kernel keeps a reading for some milliseconds, and acknowledgements may be on their way. */
  usleep(100000);
  FILE *file = fopen("/sys/class/infiniband/rxe0/ports/1/hw_counters/sent_pkts", "r");
  if (!file || fscanf(file, "%ld", &packets) != 1) MPI_Abort(MPI_COMM_WORLD, 1);
  fclose(file);
  return packets;
}

static void operate(int operation, int rank) {
  const int bytes = operation == PUT || operation == GET || operation == LOCKED_PUT ? 8 : MEBIBYTE;
  if (operation == LONG_SEND) {
    if (rank == 0) MPI_Send(data, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(data, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (operation == LONG_SEND || rank != 0) return;
  if (operation == LOCKED_PUT) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
  if (operation == GET || operation == LONG_GET) {
    MPI_Get(data, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, win);
  } else if (operation == COLUMN_PUT) {
    MPI_Put(data, COLUMN, MPI_DOUBLE, 1, 0, 1, column, win);
  } else if (operation == VECTOR_SUM) {
    MPI_Accumulate(data, COLUMN, MPI_DOUBLE, 1, 0, COLUMN, MPI_DOUBLE, MPI_SUM, win);
  } else {
    MPI_Put(data, bytes, MPI_BYTE, 1, 0, bytes, MPI_BYTE, win);
  }
  if (operation == LOCKED_PUT) MPI_Win_unlock(1, win);
  if (operation != LOCKED_PUT) MPI_Win_flush(1, win);
}

int main(int argc, char **argv) {
  int rank;
  void *memory;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  data = calloc(MEBIBYTE, 1);
  MPI_Type_vector(COLUMN, 1, 2, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  MPI_Win_allocate(MEBIBYTE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
  for (int operation = 0; operation < OPERATIONS; operation++) {
    if (operation == LOCKED_PUT) MPI_Win_unlock_all(win);
    for (int round = 0; round < 2; round++) operate(operation, rank);
    MPI_Barrier(MPI_COMM_WORLD);
    const long before = rank == 0 ? count_packets() : 0;
    for (int round = 0; round < ROUNDS; round++) operate(operation, rank);
    if (rank == 0)
      printf("%-22s %8.1f\n", names[operation], (double)(count_packets() - before) / ROUNDS);
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_free(&win);
  MPI_Type_free(&column);
  free(data);
  MPI_Finalize();
}
