/* Child processes get their own copy of a window's memory. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"

/* The child must see the value at the fork, and its own store must stay its own. */
static void check_fork_copies(volatile long *value) {
  int ends[2], status;
  char token = 0;
  CHECK(pipe(ends) == 0);
  *value = 1;
  const pid_t child = fork();
  if (child == 0) {
    const bool saw_snapshot = read(ends[0], &token, 1) == 1 && *value == 1;
    *value = 3;
    _exit(saw_snapshot ? 0 : 1);
  }
  *value = 2;
  CHECK(write(ends[1], &token, 1) == 1);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK_EQUAL(*value, 2);
  close(ends[0]);
  close(ends[1]);
}

static void fork_beside(long *memory, size_t bytes) {
  memory[0] = 0;
  MPI_Win win = expose(memory, bytes);
  for (long round = 0; round < 2; round++) {
    CHECK(heat(win, bytes));
    check_fork_copies(memory + 1);
    CHECK_EQUAL(add_to_next(win, 0, 1), round);
    synchronise(win);
    CHECK_EQUAL(memory[0], round + 1);
  }
  conceal(&win);
}

SCENARIO(fork_copies_window_memory, PROMISE) {
  long on_stack[2], *memory = malloc(3 * PAGE);
  fork_beside(on_stack, sizeof on_stack);
  fork_beside(memory, 3 * PAGE);
  free(memory);
  MPI_Alloc_mem(3 * PAGE, MPI_INFO_NULL, &memory);
  fork_beside(memory, 3 * PAGE);
  MPI_Free_mem(memory);
}

SCENARIO(fork_copies_with_no_descriptor_left, PROMISE) {
  volatile long *memory = map_longs(PAGE);
  MPI_Win win = expose((long *)memory, PAGE);
  CHECK(heat(win, PAGE));
  MPI_Barrier(comm);
  struct rlimit before;
  CHECK(getrlimit(RLIMIT_NOFILE, &before) == 0);
  CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}) == 0);
  const pid_t child = fork();
  if (child == 0) {
    *memory = 3;
    _exit(0);
  }
  CHECK(setrlimit(RLIMIT_NOFILE, &before) == 0);
  CHECK(waitpid(child, NULL, 0) == child);
  CHECK_EQUAL(*memory, 0);
  conceal(&win);
  munmap((long *)memory, PAGE);
}

/* Long accumulates, so that the fork is likely to come in the middle of one. */
SCENARIO(no_update_is_lost_to_a_fork, PROMISE) {
  enum { COUNT = 30000, FORKS = 12 };
  long *sums = calloc(COUNT, sizeof(long)), *ones = malloc(COUNT * sizeof(long)), added = 0, total;
  for (int i = 0; i < COUNT; i++) ones[i] = 1;
  MPI_Win win = expose(sums, COUNT * sizeof(long));
  for (int round = 0; round < FORKS; round++) {
    MPI_Request forked;
    CHECK(heat(win, COUNT * sizeof(long)));
    if (rank == 0) {
      long scratch;
      usleep(1000);
      check_fork_copies(&scratch);
    }
    MPI_Ibarrier(comm, &forked);
    for (int is_done = 0; !is_done; MPI_Test(&forked, &is_done, MPI_STATUS_IGNORE)) {
      for (int i = 0; i < 10 && rank != 0; i++, added++) {
        MPI_Accumulate(ones, COUNT, MPI_LONG, 0, 0, COUNT, MPI_LONG, MPI_SUM, win);
      }
    }
  }
  conceal(&win);
  MPI_Allreduce(&added, &total, 1, MPI_LONG, MPI_SUM, comm);
  for (int i = 0; i < COUNT && rank == 0; i++) CHECK_EQUAL(sums[i], total);
  free(sums);
  free(ones);
}

SCENARIO(system_and_popen_work, PROMISE) {
  long memory[8] = {0};
  MPI_Win win = expose(memory, sizeof memory);
  CHECK(heat(win, sizeof memory));
  CHECK_EQUAL(WEXITSTATUS(system("exit 7")), 7);
  FILE *output = popen("echo 42", "r");
  CHECK(fscanf(output, "%ld", &memory[1]) == 1 && pclose(output) == 0);
  synchronise(win);
  CHECK_EQUAL(add_to_next(win, 1, 0), 42);
  conceal(&win);
}

static volatile sig_atomic_t forks;

/* Unlike fork(), this may interrupt malloc. Both reach Transom in the same place. */
static void fork_a_checkpoint(int number) {
  const pid_t child = _Fork();
  if (child == 0) _exit(0);
  forks += waitpid(child, NULL, 0) == child && number == SIGALRM;
}

SCENARIO(a_signal_handler_may_fork, PROMISE) {
  const struct itimerval soon = {{0, 0}, {0, 3000}};
  long *counter = map_longs(PAGE), added = 0, total;
  const long one = 1;
  MPI_Win win = expose(counter, PAGE);
  signal(SIGALRM, fork_a_checkpoint);
  for (forks = 0; forks < 10;) {
    const int before = forks;
    setitimer(ITIMER_REAL, &soon, NULL);
    for (; forks == before; added++)
      MPI_Accumulate(&one, 1, MPI_LONG, next, 0, 1, MPI_LONG, MPI_SUM, win);
  }
  signal(SIGALRM, SIG_IGN);
  conceal(&win);
  MPI_Sendrecv(&added, 1, MPI_LONG, next, 0, &total, 1, MPI_LONG, previous, 0, comm,
               MPI_STATUS_IGNORE);
  CHECK_EQUAL(*counter, total);
  munmap(counter, PAGE);
}
