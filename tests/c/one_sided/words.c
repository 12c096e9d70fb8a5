/* Long runs of accumulates on single words use the processor's atomics. Other accumulates do not.
 */
#include "counters.h"
#include "run_threads.h"
#include "window.h"

enum { LONG_RUN = 200, VECTOR = 512, WINDOWS = 12, PHASES = 3 };

typedef struct {
  Window window;
  MPI_Datatype type;
  int size;
  char ones[VECTOR * sizeof(double)];
} Mixture;

static void store(void *to, MPI_Datatype type, long value) {
  if (type == MPI_INT) *(int *)to = (int)value;
  if (type == MPI_LONG) *(long *)to = value;
  if (type == MPI_FLOAT) *(float *)to = (float)value;
  if (type == MPI_DOUBLE) *(double *)to = (double)value;
}

static void add(const Mixture *m, int first, int count) {
  MPI_Accumulate(m->ones, count, m->type, 0, at(&m->window, 0, first), count, m->type, MPI_SUM,
                 m->window.win);
  MPI_Win_flush(0, m->window.win);
}

/* Each phase is long enough for atomics to be used again after the vector before it. */
static int words_in(int phase) { return 80 << 2 * phase; }

static void add_words_and_vectors(int thread, void *state) {
  (void)thread;
  for (int phase = 0; phase < PHASES; phase++) {
    for (int i = 0; i < words_in(phase); i++) add(state, VECTOR / 2, 1);
    add(state, 0, VECTOR);
  }
}

SCENARIO(words_and_vectors_exclude_each_other, ALLOCATE | HEAP) {
  enum { THREADS = 2 };
  const MPI_Datatype types[] = {MPI_INT, MPI_LONG, MPI_FLOAT, MPI_DOUBLE};
  for (int round = 0; round < (flavor == ALLOCATE ? WINDOWS : LENGTH(types)); round++) {
    Mixture m = {.type = types[round % LENGTH(types)]};
    MPI_Type_size(m.type, &m.size);
    for (long i = 0; i < VECTOR; i++) store(m.ones + i * m.size, m.type, 1);
    m.window = open_window(VECTOR, m.size);
    MPI_Win_lock_all(0, m.window.win);
    run_threads(THREADS, add_words_and_vectors, &m);
    settle(&m.window);
    long words = 0;
    for (int phase = 0; phase < PHASES; phase++) words += words_in(phase);
    for (long i = 0; i < VECTOR && rank == 0; i++) {
      long expected;
      store(&expected, m.type, (PHASES + (i == VECTOR / 2 ? words : 0)) * THREADS * ranks);
      CHECK(memcmp((char *)m.window.base + i * m.size, &expected, m.size) == 0);
    }
    MPI_Win_unlock_all(m.window.win);
    close_window(&m.window);
  }
}

static int fetch_and_op(const Window *w, int index, MPI_Op op, int operand) {
  int old = -1;
  MPI_Fetch_and_op(&operand, &old, MPI_INT, rank, at(w, rank, index), op, w->win);
  MPI_Win_flush(rank, w->win);
  return old;
}

SCENARIO(each_operation_works_after_a_long_run, EVERY_FLAVOR) {
  Window w = open_window(3, sizeof(int));
  MPI_Win_lock_all(0, w.win);
  for (int i = 0; i < LONG_RUN; i++) CHECK_EQUAL(fetch_and_op(&w, 1, MPI_SUM, -1), -i);
  CHECK_EQUAL(fetch_and_op(&w, 1, MPI_MAX, 6), -LONG_RUN);
  CHECK_EQUAL(fetch_and_op(&w, 1, MPI_PROD, -7), 6);
  CHECK_EQUAL(fetch_and_op(&w, 1, MPI_NO_OP, 1), -42);
  CHECK_EQUAL(fetch_and_op(&w, 1, MPI_REPLACE, 12), -42);
  CHECK_EQUAL(fetch_and_op(&w, 1, MPI_BXOR, 5), 12);
  for (int guess = 8; guess <= 9; guess++) {
    int value = 77;
    MPI_Compare_and_swap(&value, &guess, &value, MPI_INT, rank, at(&w, rank, 1), w.win);
    MPI_Win_flush(rank, w.win);
    CHECK_EQUAL(value, 9);
  }
  settle(&w);
  CHECK(memcmp(w.base, (int[]){0, 77, 0}, 3 * sizeof(int)) == 0);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

SCENARIO(a_mixture_seldom_interrupts_the_host, ALLOCATE | PROMISE) {
  const int pair[2] = {1, 1};
  Window w = open_window(2, sizeof(int));
  MPI_Win_lock_all(0, w.win);
  const long before = read_counter("transom_closed_stripes");
  for (int round = 0; round < 100; round++) {
    for (int i = 0; i < LONG_RUN; i++) fetch_and_op(&w, 0, MPI_SUM, 1);
    MPI_Accumulate(pair, 2, MPI_INT, rank, 0, 2, MPI_INT, MPI_SUM, w.win);
  }
  CHECK_EQUAL(read_counter("transom_closed_stripes") - before, 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}
