/* Other threads and signal handlers use the memory while it is swapped. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "adoption.h"

enum { PAGES = 512, BYTES = PAGES * PAGE, PER_PAGE = PAGE / sizeof(long) };

static volatile long *memory;
static atomic_bool should_stop;
static atomic_long sweeps;

/* A lost store leaves one page's count behind the others. */
static void sweep(void) {
  for (int page = 0; page < PAGES; page++) memory[page * PER_PAGE + 1]++;
  sweeps++;
}

static void *store(void *unused) {
  while (!should_stop) sweep();
  return unused;
}

static void *store_by_system_call(void *unused) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  for (; !should_stop; sweeps++) {
    for (int page = 0; page < PAGES; page++) {
      const long count = memory[page * PER_PAGE + 1] + 1;
      CHECK(write(ends[1], &count, sizeof count) == sizeof count);
      CHECK(read(ends[0], (long *)&memory[page * PER_PAGE + 1], sizeof count) == sizeof count);
    }
  }
  close(ends[0]);
  close(ends[1]);
  return unused;
}

static void begin(void) {
  memory = map_longs(BYTES);
  should_stop = false;
  sweeps = 0;
}

static pthread_t start(void *(*body)(void *)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, body, NULL) == 0);
  while (sweeps == 0) sched_yield();
  return thread;
}

static void check_counts(void) {
  for (int page = 0; page < PAGES; page++) CHECK_EQUAL(memory[page * PER_PAGE + 1], sweeps);
  munmap((void *)memory, BYTES);
}

static void stop(pthread_t thread) {
  should_stop = true;
  pthread_join(thread, NULL);
  check_counts();
}

static void swap_under(void *(*body)(void *)) {
  begin();
  const pthread_t thread = start(body);
  MPI_Win win = expose((void *)memory, BYTES);
  CHECK(heat(win, BYTES));
  conceal(&win);
  CHECK(is_ordinary_memory((void *)memory));
  stop(thread);
}

SCENARIO(another_threads_stores_survive, PROMISE) { swap_under(store); }

SCENARIO(another_threads_system_calls_succeed, PROMISE) { swap_under(store_by_system_call); }

SCENARIO(a_thread_may_start_after_adoption, PROMISE) {
  begin();
  MPI_Win win = expose((void *)memory, BYTES);
  CHECK(heat(win, BYTES));
  const pthread_t thread = start(store);
  conceal(&win);
  CHECK(is_ordinary_memory((void *)memory));
  stop(thread);
}

static void on_alarm(int number) {
  (void)number;
  sweep();
}

SCENARIO(a_signal_handlers_stores_survive, PROMISE) {
  begin();
  sweep();
  const struct itimerval often = {{0, 300}, {0, 300}}, never = {{0, 0}, {0, 0}};
  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &often, NULL);
  MPI_Win win = expose((void *)memory, BYTES);
  CHECK(heat(win, BYTES));
  conceal(&win);
  setitimer(ITIMER_REAL, &never, NULL);
  signal(SIGALRM, SIG_IGN);
  check_counts();
}

static void *await_semaphore(void *semaphore) {
  sem_wait(semaphore);
  return NULL;
}

static pthread_t sleep_on(sem_t *semaphore) {
  pthread_t thread;
  sem_init(semaphore, true, 0);
  CHECK(pthread_create(&thread, NULL, await_semaphore, semaphore) == 0);
  usleep(50000);
  return thread;
}

static void wake_and_join(sem_t *semaphore, pthread_t thread) {
  const struct timespec limit = {time(NULL) + 20, 0};
  sem_post(semaphore);
  CHECK(pthread_timedjoin_np(thread, NULL, &limit) == 0);
}

/* The kernel knows a process-shared futex by its page, which a swap changes. */
SCENARIO(a_sleeper_on_a_shared_futex_still_wakes, PROMISE) {
  long *page = map_longs(PAGE);
  sem_t *semaphore = (sem_t *)(page + PER_PAGE / 2);
  pthread_t thread = sleep_on(semaphore);
  MPI_Win win = expose(page, sizeof *page);
  CHECK(heat(win, sizeof *page));
  wake_and_join(semaphore, thread);
  thread = sleep_on(semaphore);
  conceal(&win);
  wake_and_join(semaphore, thread);
  munmap(page, PAGE);
}
