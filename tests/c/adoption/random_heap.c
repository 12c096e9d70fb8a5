/* Uses the allocator at random on arrays that are under windows, beside threads and forks, and
 * compares each with a copy that no window covers. It needs TRANSOM_ADOPTION=always. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"

enum { ARRAYS = 4, MOST_LONGS = 1 << 16 };

typedef struct {
  long *data, *model;
  size_t count;
  MPI_Win win;
  /* The window is over memory that has been freed or moved, so nobody may use it. */
  bool is_stale;
} Array;

static Array arrays[ARRAYS];
static long step;

static atomic_bool should_stop;
static pthread_t thread;
static Array *threads_array;

/* Counts in the last element, and keeps the allocator busy. */
static void *count_and_allocate(void *unused) {
  const size_t last = threads_array->count - 1;
  for (size_t turn = 0; !should_stop; turn++) {
    for (int i = 0; i < 2000; i++) {
      ++*(volatile long *)&threads_array->data[last];
      ++threads_array->model[last];
    }
    volatile char *block = calloc(1, 1 + turn % 7 * 50000);
    CHECK(block[turn % 7 * 50000] == 0);
    block[turn % 7 * 50000] = 1;
    free((char *)block);
    if (turn % 8 == 0) usleep(50);
  }
  return unused;
}

static void stop_thread(void) {
  if (threads_array == NULL) return;
  should_stop = true;
  pthread_join(thread, NULL);
  threads_array = NULL;
}

static void start_thread(Array *array) {
  stop_thread();
  threads_array = array;
  should_stop = false;
  CHECK(pthread_create(&thread, NULL, count_and_allocate, NULL) == 0);
}

static bool are_all_right(void) {
  for (Array *array = arrays; array < arrays + ARRAYS; array++) {
    const size_t count = array->count - (array == threads_array);
    if (memcmp(array->data, array->model, count * sizeof(long)) != 0) return false;
  }
  return true;
}

static size_t random_count(void) { return 2 + random_below((MOST_LONGS - 2) >> random_below(12)); }

static void allocate_afresh(Array *array) {
  free(array->data);
  array->count = random_count();
  array->data = calloc(array->count, sizeof(long));
  memset(array->model, 0, array->count * sizeof(long));
  array->is_stale = true;
}

static void resize(Array *array) {
  size_t kept = array->count;
  array->count = random_count();
  array->data = realloc(array->data, array->count * sizeof(long));
  for (; kept < array->count; kept++) array->data[kept] = array->model[kept] = step + (long)kept;
  array->is_stale = true;
}

static bool expose_afresh(Array *array) {
  if (array->win != MPI_WIN_NULL) conceal(&array->win);
  array->win = expose(array->data, array->count * sizeof(long));
  array->is_stale = false;
  return is_mapped(array->win);
}

/* Every rank draws the same places, so each knows what the previous one adds. */
static void add_remotely(Array *array) {
  if (array->is_stale) return;
  MPI_Barrier(comm);
  for (int i = 0; i < 20; i++) {
    const size_t place = random_below(array->count - 1);
    add_to_next(array->win, (MPI_Aint)place, step);
    array->model[place] += step;
  }
  synchronise(array->win);
}

static void fork_and_scribble(void) {
  int status;
  const pid_t child = fork();
  if (child == 0) {
    const bool was_right = are_all_right();
    for (int i = 0; i < ARRAYS; i++) memset(arrays[i].data, -1, arrays[i].count * sizeof(long));
    _exit(!was_right);
  }
  CHECK(waitpid(child, &status, 0) == child);
  if (status != 0) FAIL("step %ld: the child's arrays are wrong", step);
}

SCENARIO(random_allocator_calls, PROMISE | BY_NAME) {
  long adopted_windows = 0;
  srand48(option_seed);
  /* Fixed, so that glibc goes on using mmap, mremap and brk. */
  mallopt(M_MMAP_THRESHOLD, 64 << 10);
  for (Array *array = arrays; array < arrays + ARRAYS; array++) {
    *array = (Array){.model = map_longs(MOST_LONGS * sizeof(long)), .win = MPI_WIN_NULL};
    allocate_afresh(array);
  }
  for (step = 0; step < option_steps; step++) {
    Array *array = &arrays[random_below(ARRAYS)];
    const size_t choice = random_below(16);
    if (choice < 4 && array == threads_array) stop_thread();
    if (choice < 2) {
      allocate_afresh(array);
    } else if (choice < 4) {
      resize(array);
    } else if (choice < 9) {
      adopted_windows += expose_afresh(array);
    } else if (choice < 13) {
      add_remotely(array);
    } else if (choice < 14) {
      start_thread(array);
    } else if (choice < 15) {
      malloc_trim(0);
    } else {
      fork_and_scribble();
    }
    if (!are_all_right()) FAIL("step %ld: an array is wrong after action %zu", step, choice);
  }
  stop_thread();
  CHECK(are_all_right() && adopted_windows > step / 8);
  for (Array *array = arrays; array < arrays + ARRAYS; array++) {
    if (array->win != MPI_WIN_NULL) conceal(&array->win);
    free(array->data);
  }
}
