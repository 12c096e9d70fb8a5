/* Runs a body in batches for a fixed time, so that a slow MPI does fewer iterations. */
#include <time.h>
#include <unistd.h>

#include "benchmark.h"

enum { BATCHES = 8, MOST_BATCHES = 256, MOST_GROWTH = 8 };

static double paused_at, paused_seconds;
static MPI_Comm timed_ranks;

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void pause_clock(void) { paused_at = seconds_now(); }

void resume_clock(void) { paused_seconds += seconds_now() - paused_at; }

static int compare(const void *left, const void *right) {
  const double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

double median(double *values, int count) {
  qsort(values, count, sizeof *values, compare);
  return (values[count / 2] + values[(count - 1) / 2]) / 2;
}

/* In a reduction, Intel MPI would look for one-sided operations only every 22 microseconds. */
void serve_until_all_are_done(MPI_Comm comm) { MPI_Barrier(comm); }

/* The seconds of a batch, each the greatest of any rank's, so that all ranks decide alike. */
enum { COUNTED, WHOLE, SINCE_START, TIMES };

static void run_batch(Body *body, void *state, long iterations, double start, double *times) {
  compute_step();
  MPI_Barrier(timed_ranks);
  paused_seconds = 0;
  const double before = seconds_now();
  body(state, iterations);
  const double after = seconds_now();
  times[COUNTED] = after - before - (choice_setting("pauses", "skip count") ? 0 : paused_seconds);
  times[WHOLE] = after - before;
  times[SINCE_START] = after - start;
  serve_until_all_are_done(timed_ranks);
  MPI_Allreduce(MPI_IN_PLACE, times, TIMES, MPI_DOUBLE, MPI_MAX, timed_ranks);
}

double row_seconds(void) {
  const char *given = getenv("BENCHMARK_SECONDS");
  return given ? strtod(given, NULL) : 0.05;
}

static double median_batch(Body *body, void *state) {
  const double seconds = row_seconds();
  const double warm_up = seconds * (double)number_setting("warm_up", 1);
  double times[TIMES], samples[MOST_BATCHES], start = seconds_now();
  long iterations = 1;
  do {
    run_batch(body, state, iterations, start, times);
    const double growth = seconds / BATCHES / times[WHOLE];
    iterations = 1 + (long)((double)iterations * (growth < MOST_GROWTH ? growth : MOST_GROWTH));
  } while (times[SINCE_START] < warm_up);

  int count = 0;
  start = seconds_now();
  do {
    run_batch(body, state, iterations, start, times);
    samples[count++] = 1e9 * times[COUNTED] / (double)iterations;
  } while (times[SINCE_START] < seconds && count < MOST_BATCHES);
  return median(samples, count);
}

/* A rank that is not timed must not spin on the others' cores. */
static void sleep_until_all_are_done(void) {
  MPI_Request request;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) usleep(10000);
}

double measure(Body *body, void *state) {
  const long count = number_setting("timed_ranks", ranks);
  timed_ranks = MPI_COMM_WORLD;
  if (count >= ranks) return median_batch(body, state);
  MPI_Comm_split(MPI_COMM_WORLD, rank < count, 0, &timed_ranks);
  double nanoseconds = rank < count ? median_batch(body, state) : 0;
  sleep_until_all_are_done();
  MPI_Comm_free(&timed_ranks);
  MPI_Bcast(&nanoseconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return nanoseconds;
}
