/* Making and freeing windows: failure on every rank, and what they cost. */
#include <dirent.h>
#include <sys/resource.h>
#include <time.h>

#include "window.h"

static void check_windows_work(void) {
  Window w = open_window(1, sizeof(int));
  MPI_Win_fence(0, w.win);
  MPI_Put(&rank, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  CHECK_EQUAL(*(int *)w.base, previous);
  close_window(&w);
}

static int try_to_open(MPI_Aint bytes, int unit, MPI_Win *win) {
  static char memory[64];
  void *base;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  if (flavor == ALLOCATE) return MPI_Win_allocate(bytes, unit, MPI_INFO_NULL, comm, &base, win);
  if (flavor == SHARED)
    return MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, comm, &base, win);
  return MPI_Win_create(memory, bytes, unit, MPI_INFO_NULL, comm, win);
}

/* The second size fits the address space, but no machine's memory. */
SCENARIO(no_memory_fails_on_every_rank, ALLOCATE | SHARED | PROMISE) {
  const MPI_Aint sizes[] = {INT64_MAX, (MPI_Aint)1 << 45};
  MPI_Win win;
  for (int i = 0; i < LENGTH(sizes); i++) {
    CHECK_ERROR(try_to_open(rank == ranks - 1 ? sizes[i] : 64, 1, &win), MPI_ERR_NO_MEM);
  }
  check_windows_work();
}

SCENARIO(bad_argument_fails_on_every_rank, ALLOCATE | SHARED | STATIC | PROMISE) {
  MPI_Win win;
  CHECK_ERROR(try_to_open(rank == ranks - 1 ? -1 : 64, 1, &win), MPI_ERR_SIZE);
  CHECK_ERROR(try_to_open(64, rank == 0 ? 0 : 1, &win), MPI_ERR_DISP);
  check_windows_work();
}

static int count_entries(const char *folder) {
  DIR *listing = opendir(folder);
  int count = 0;
  while (readdir(listing)) count++;
  closedir(listing);
  return count;
}

static int count_window_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[512];
  int count = 0;
  while (fgets(line, sizeof line, maps)) count += strstr(line, "memfd:") != NULL;
  fclose(maps);
  return count;
}

/* With few descriptors on one rank, creation goes on working or fails on every rank. */
SCENARIO(running_out_of_descriptors, ALLOCATE | SHARED | STATIC | PROMISE) {
  enum { MOST = 40 };
  MPI_Win windows[MOST];
  struct rlimit usual;
  check_windows_work();
  getrlimit(RLIMIT_NOFILE, &usual);
  for (int spare = 0; spare <= 8; spare += 8) {
    const struct rlimit tight = {spare ? count_entries("/proc/self/fd") + spare : 0,
                                 usual.rlim_max};
    int made = 0, most_made;
    if (rank == ranks - 1) CHECK(setrlimit(RLIMIT_NOFILE, &tight) == 0);
    while (made < MOST && try_to_open(64, 1, &windows[made]) == MPI_SUCCESS) made++;
    setrlimit(RLIMIT_NOFILE, &usual);
    MPI_Allreduce(&made, &most_made, 1, MPI_INT, MPI_MAX, comm);
    CHECK_EQUAL(made, most_made);
    while (made > 0) MPI_Win_free(&windows[--made]);
  }
  check_windows_work();
}

/* More than a process usually has descriptors for. */
SCENARIO(many_windows_at_once, ALLOCATE | HEAP | PROMISE) {
  enum { COUNT = 1100 };
  Window *windows = malloc(COUNT * sizeof *windows);
  for (int i = 0; i < COUNT; i++) windows[i] = open_window(1, sizeof(int));
  for (int i = 0; i < COUNT; i++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, windows[i].win);
    MPI_Put(&i, 1, MPI_INT, next, 0, 1, MPI_INT, windows[i].win);
    MPI_Win_unlock(next, windows[i].win);
  }
  MPI_Barrier(comm);
  for (int i = 0; i < COUNT; i++) {
    CHECK_EQUAL(*(int *)windows[i].base, i);
    close_window(&windows[i]);
  }
  free(windows);
}

static void cycle_windows(int count) {
  for (int i = 0; i < count; i++) {
    Window w = open_window(5000, sizeof(int));
    MPI_Win_fence(0, w.win);
    MPI_Put(&i, 1, MPI_INT, next, at(&w, next, 2500), 1, MPI_INT, w.win);
    MPI_Win_fence(0, w.win);
    close_window(&w);
  }
}

SCENARIO(freed_windows_leave_nothing, ALLOCATE | SHARED | HEAP | ALLOC_MEM | DYNAMIC | PROMISE) {
  enum { SLACK = 8 }; /* For what is cached, or released a moment later. */
  cycle_windows(10);
  const int descriptors = count_entries("/proc/self/fd"), mappings = count_window_mappings();
  cycle_windows((int)option_steps);
  CHECK(count_entries("/proc/self/fd") <= descriptors + SLACK);
  CHECK(count_window_mappings() <= mappings + SLACK);
}

/* An idle progress thread is never woken. */
SCENARIO(idle_rank_sleeps, HEAP | PROMISE) {
  const struct timespec pause = {0, 200000000};
  Window w = open_window(1, 1);
  struct rusage before, after;
  nanosleep(&pause, NULL);
  getrusage(RUSAGE_SELF, &before);
  const clock_t start = clock();
  nanosleep(&pause, NULL);
  getrusage(RUSAGE_SELF, &after);
  CHECK(after.ru_nvcsw - before.ru_nvcsw <= 5);
  CHECK(clock() - start < CLOCKS_PER_SEC / 50);
  close_window(&w);
}

/* The window outlives its communicator, whose ranks are in another order. */
SCENARIO(window_on_a_freed_communicator, ONCE) {
  MPI_Comm half;
  MPI_Win win;
  int *base, place, size;
  MPI_Comm_split(comm, rank % 2, -rank, &half);
  MPI_Comm_rank(half, &place);
  MPI_Comm_size(half, &size);
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, half, &base, &win);
  MPI_Comm_free(&half);
  MPI_Win_fence(0, win);
  MPI_Put(&rank, 1, MPI_INT, (place + 1) % size, 0, 1, MPI_INT, win);
  MPI_Win_fence(0, win);
  CHECK_EQUAL(*base, place == 0 ? rank % 2 : rank + 2);
  MPI_Win_free(&win);
}

/* The job's exit status is the check: MPI_Finalize comes with this window still open. */
SCENARIO(window_that_is_never_freed, ONCE | PROMISE) {
  static int memory;
  MPI_Win win;
  MPI_Win_create(&memory, sizeof memory, 1, MPI_INFO_NULL, comm, &win);
  MPI_Win_fence(0, win);
}

static Window open_at_exit;

static void put_to_next_and_fence(int value) {
  MPI_Put(&value, 1, MPI_INT, next, 0, 1, MPI_INT, open_at_exit.win);
  MPI_Win_fence(0, open_at_exit.win);
  CHECK_EQUAL(*(int *)open_at_exit.base, value);
  MPI_Win_fence(0, open_at_exit.win);
}

/* The thread's destructors have run by now, and malloc hands out what they freed. */
static void use_window_and_finalize(void) {
  enum { BLOCKS = 64 };
  long *blocks[BLOCKS];
  for (int i = 0; i < BLOCKS; i++) *(blocks[i] = malloc(sizeof(long))) = -1;
  put_to_next_and_fence(2);
  for (int i = 0; i < BLOCKS; i++) {
    CHECK_EQUAL(*blocks[i], -1);
    free(blocks[i]);
  }
  close_window(&open_at_exit);
  MPI_Finalize();
}

SCENARIO(window_works_in_an_exit_handler, HEAP | BY_NAME) {
  open_at_exit = open_window(1, sizeof(int));
  MPI_Win_fence(0, open_at_exit.win);
  put_to_next_and_fence(1);
  atexit(use_window_and_finalize);
  exit(0);
}
