/* Rank 0 adds to counters on rank 1: from two threads, or while rank 1 computes. */
#include <pthread.h>

#include "benchmark.h"

enum { TARGET = 1, THREADS = 2, SPACING = 16384 };

typedef struct {
  const Window *window;
  MPI_Aint offset;
  long due;
  int64_t total;
} Counter;

static void add_one(const Counter *counter, int64_t *before) {
  static const int64_t one = 1;
  const Window *w = counter->window;
  MPI_Fetch_and_op(&one, before, MPI_INT64_T, TARGET, w->starts[TARGET] + counter->offset, MPI_SUM,
                   w->win);
}

static void check(const Counter *counter) {
  begin_local_access(counter->window);
  const int64_t value = *(int64_t *)(counter->window->base + counter->offset);
  require(rank != TARGET || value == counter->total, "the counter is exact");
  end_local_access(counter->window);
}

static void *add_and_flush(void *state) {
  const Counter *counter = state;
  int64_t before;
  for (long i = 0; i < counter->due; i++) {
    add_one(counter, &before);
    MPI_Win_flush(TARGET, counter->window->win);
  }
  return NULL;
}

static void run_threads(void *state, long iterations) {
  Counter *counters = state;
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) {
    counters[i].due = iterations;
    counters[i].total += iterations;
  }
  if (rank != 0) return;
  for (int i = 0; i < THREADS; i++) {
    require(pthread_create(&threads[i], NULL, add_and_flush, &counters[i]) == 0, "a thread starts");
  }
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

/* Each thread has its own counter, so that the time is the library's and not a cache line's. */
double time_threads(void) {
  Window w = open_window((MPI_Aint)(THREADS + 1) * SPACING);
  Counter counters[THREADS];
  for (int i = 0; i < THREADS; i++) counters[i] = (Counter){&w, (MPI_Aint)(i + 1) * SPACING, 0, 0};
  MPI_Win_lock_all(0, w.win);
  const double nanoseconds = measure(run_threads, counters) / THREADS;
  MPI_Win_unlock_all(w.win);
  for (int i = 0; i < THREADS; i++) check(&counters[i]);
  close_window(&w);
  return nanoseconds;
}

static void add_under_lock(void *state, long iterations) {
  Counter *counter = state;
  int64_t before;
  for (long i = 0; i < iterations && rank == 0; i++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, counter->window->win);
    add_one(counter, &before);
    MPI_Win_unlock(TARGET, counter->window->win);
  }
  counter->total += iterations;
}

/* With an interval, it calls MPI_Iprobe that often. */
static void compute_for(double seconds, double interval) {
  const double end = seconds_now() + seconds;
  for (double due = seconds_now() + interval; seconds_now() < end;) {
    if (interval == 0 || seconds_now() < due) continue;
    int has_message;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, MPI_STATUS_IGNORE);
    due += interval;
  }
}

/* Times one epoch that begins 1 ms into 10 ms for which the target makes no MPI call, or only
 * probes every probe_us microseconds. */
double time_busy_target(void) {
  enum { SAMPLES = 11 };
  Window w = open_window((MPI_Aint)2 * SPACING);
  Counter counter = {&w, SPACING, 0, 0};
  const double interval = 1e-6 * (double)number_setting("probe_us", 0);
  double samples[SAMPLES];
  measure(add_under_lock, &counter); /* Only as a warm-up. */
  for (int i = 0; i < SAMPLES; i++) {
    MPI_Barrier(MPI_COMM_WORLD);
    compute_for(rank == 0 ? 0.001 : 0.010, rank == 0 ? 0 : interval);
    const double start = seconds_now();
    add_under_lock(&counter, 1);
    samples[i] = 1e9 * (seconds_now() - start);
  }
  check(&counter);
  close_window(&w);
  double nanoseconds = median(samples, SAMPLES);
  MPI_Bcast(&nanoseconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return nanoseconds;
}
