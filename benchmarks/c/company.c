/* The threads that a real program has beside the one that calls MPI. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "benchmark.h"

static void *tick(void *nothing) {
  for (;;) usleep(10000);
  return nothing;
}

void start_timer_thread(void) {
  pthread_t thread;
  require(pthread_create(&thread, NULL, tick, NULL) == 0, "a thread starts");
  pthread_detach(thread);
}

/* A worker that has no core of its own spins only in idle time, or a row would time the scheduler.
 */
void compute_step(void) {
#ifdef _OPENMP
  enum { THREADS = 2 };
  const pthread_t caller = pthread_self();
  cpu_set_t allowed;
  const bool lacks_cores =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < THREADS * ranks;
  int workers = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : workers)
  {
    if (lacks_cores && !pthread_equal(pthread_self(), caller)) {
      pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0});
    }
    workers++;
  }
  require(workers == THREADS, "OpenMP starts its workers");
#endif
}
