/* What a job's size costs each rank, in memory and in messages between hosts. It prints one row of
 * the table in docs/clusters.md, with the largest figure of any rank in each column. */
#include <malloc.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* One machine cannot hold the sockets between each two of many more ranks. */
enum { WINDOWS = 16, FENCES = 16, MOST_TARGETS = 64 };

static MPI_T_pvar_session session;
static MPI_T_pvar_handle counter;

static void start_counting(void) {
  int provided, index, count;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  if (MPI_T_pvar_get_index("transom_network_messages", MPI_T_PVAR_CLASS_COUNTER, &index)) {
    fprintf(stderr, "This program needs Transom's counters.\n");
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, index, NULL, &counter, &count);
  MPI_T_pvar_start(session, counter);
}

static double messages(void) {
  unsigned long long value;
  MPI_T_pvar_read(session, counter, &value);
  return (double)value;
}

/* Resident memory that is neither a library's code nor any other file. */
static double resident_mib(void) {
  FILE *status = fopen("/proc/self/status", "r");
  char line[256];
  long total = 0, kib;
  while (fgets(line, sizeof line, status)) {
    if (sscanf(line, "RssAnon: %ld", &kib) == 1 || sscanf(line, "RssShmem: %ld", &kib) == 1)
      total += kib;
  }
  fclose(status);
  return (double)total / 1024;
}

static double heap_kib(void) {
  const struct mallinfo2 heap = mallinfo2();
  return (double)(heap.uordblks + heap.hblkhd) / 1024;
}

static void *make_windows(void *windows) {
  void *memory;
  for (int i = 0; i < WINDOWS; i++)
    MPI_Win_allocate(sizeof(long), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory,
                     (MPI_Win *)windows + i);
  return NULL;
}

/* A thread keeps the buffers of the messages that it has received for reuse, until it ends. */
static void make_windows_in_thread(MPI_Win *windows) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, make_windows, windows)) MPI_Abort(MPI_COMM_WORLD, 1);
  pthread_join(thread, NULL);
}

int main(int argc, char **argv) {
  enum { AT_START, PER_WINDOW, ALL_CONNECTED, PER_CREATION, PER_FENCE, PER_RING_FENCE, COLUMNS };
  double own[COLUMNS], most[COLUMNS], before;
  int rank, ranks, provided;
  long *memory;
  const long value = 1;
  MPI_Win first, windows[WINDOWS];
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  start_counting();

  /* This makes the connections that collectives need. */
  MPI_Win_allocate(ranks * sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &memory,
                   &first);
  MPI_Win_fence(0, first);
  own[AT_START] = resident_mib();

  const double heap_before = heap_kib();
  before = messages();
  make_windows_in_thread(windows);
  own[PER_CREATION] = (messages() - before) / WINDOWS;
  /* The least of any rank, since packets in flight come from the heap too. */
  own[PER_WINDOW] = -(heap_kib() - heap_before) / WINDOWS;
  for (int i = 0; i < WINDOWS; i++) MPI_Win_free(&windows[i]);

  before = messages();
  for (int i = 0; i < FENCES; i++) MPI_Win_fence(0, first);
  own[PER_FENCE] = (messages() - before) / FENCES;

  before = messages();
  MPI_Win_fence(0, first);
  for (int i = 0; i < FENCES; i++) {
    MPI_Put(&value, 1, MPI_LONG, (rank + 1) % ranks, rank, 1, MPI_LONG, first);
    MPI_Win_fence(0, first);
  }
  own[PER_RING_FENCE] = (messages() - before - own[PER_FENCE]) / FENCES;

  for (int step = 0; step < ranks && step < MOST_TARGETS; step++)
    MPI_Put(&value, 1, MPI_LONG, (rank + step) % ranks, rank, 1, MPI_LONG, first);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, first);
  own[ALL_CONNECTED] = resident_mib();

  MPI_Reduce(own, most, COLUMNS, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    printf("| %d | %.1f | %.1f | %.1f | %.0f | %.0f | %.0f |\n", ranks, most[AT_START],
           most[ALL_CONNECTED], -most[PER_WINDOW], most[PER_CREATION], most[PER_FENCE],
           most[PER_RING_FENCE]);
  }
  MPI_Win_free(&first);
  MPI_T_finalize();
  MPI_Finalize();
}
