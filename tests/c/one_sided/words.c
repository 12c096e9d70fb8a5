/* Long runs of accumulates on single words use the processor's atomics. Other accumulates do not.
 */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counters.h"
#include "run_threads.h"
#include "window.h"

enum { LONG_RUN = 9000, VECTOR = 512, WINDOWS = 8, PHASES = 2 };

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
}

/* Each phase is long enough for atomics to be used again after the vector before it. */
static int words_in(int phase) { return (LONG_RUN << 2 * phase) / ranks; }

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
  int old[3];
  MPI_Get_accumulate((int[]){3, 4}, 2, MPI_INT, old, 2, MPI_INT, rank, at(&w, rank, 0), 2, MPI_INT,
                     MPI_SUM, w.win);
  MPI_Win_flush(rank, w.win);
  CHECK(old[0] == 0 && old[1] == 77);
  MPI_Get_accumulate(NULL, 0, MPI_INT, old, 3, MPI_INT, rank, at(&w, rank, 0), 3, MPI_INT,
                     MPI_NO_OP, w.win);
  settle(&w);
  CHECK(memcmp(old, (int[]){3, 81, 0}, sizeof old) == 0 && memcmp(w.base, old, sizeof old) == 0);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

/* Each operand lies on a page that faults, which holds its accumulate up half-way. */
static struct {
  int *word_operand, *vector_operand;
  atomic_bool is_word_held, is_vector_held, is_word_done;
  int word_fetched, vector_fetched[3];
} race;

static void hold_up(int signal, siginfo_t *fault, void *context) {
  (void)signal, (void)context;
  const bool is_word = fault->si_addr < (void *)race.vector_operand;
  if (is_word) {
    race.is_word_held = true;
    /* The vector must not get that far, so this time runs out. */
    for (const double end = seconds_now() + 0.1; !race.is_vector_held && seconds_now() < end;)
      sched_yield();
  } else {
    race.is_vector_held = true;
    while (!race.is_word_done) sched_yield();
  }
  mprotect(is_word ? race.word_operand : race.vector_operand, 1, PROT_READ);
}

static void race_word_and_vector(int thread, void *state) {
  const Window *w = state;
  if (thread == 0) {
    for (int i = 0; i < LONG_RUN; i++) fetch_and_op(w, 0, MPI_SUM, 1);
    MPI_Fetch_and_op(race.word_operand, &race.word_fetched, MPI_INT, rank, 0, MPI_SUM, w->win);
    race.is_word_done = true;
  } else {
    while (!race.is_word_held) sched_yield();
    MPI_Get_accumulate(race.vector_operand, 3, MPI_INT, race.vector_fetched, 3, MPI_INT, rank, 0, 3,
                       MPI_INT, MPI_REPLACE, w->win);
  }
  MPI_Win_flush(rank, w->win);
}

SCENARIO(a_vector_waits_for_a_word_under_way, ALLOCATE | PROMISE) {
  const size_t page = (size_t)getpagesize();
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  memset(&race, 0, sizeof race);
  race.word_operand = (int *)pages;
  race.vector_operand = (int *)(pages + page);
  *race.word_operand = 1;
  mprotect(pages, 2 * page, PROT_NONE);
  Window w = open_window(3, sizeof(int));
  MPI_Win_lock_all(0, w.win);
  struct sigaction before;
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = hold_up, .sa_flags = SA_SIGINFO}, &before);
  run_threads(2, race_word_and_vector, &w);
  sigaction(SIGSEGV, &before, NULL);
  CHECK_EQUAL(race.word_fetched, LONG_RUN);
  CHECK_EQUAL(race.vector_fetched[0], LONG_RUN + 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
  munmap(pages, 2 * page);
}

/* Both windows take the same accumulates, but only the first has had a long run. */
SCENARIO(atomics_agree_with_plain_stores_on_every_type, ALLOCATE | PROMISE) {
  const MPI_Op integer[] = {MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX,  MPI_BOR,     MPI_BXOR,
                            MPI_BAND, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_REPLACE, MPI_NO_OP};
  const MPI_Op logical[] = {MPI_LAND, MPI_LOR, MPI_LXOR}, pair[] = {MPI_MINLOC, MPI_MAXLOC};
  const struct {
    MPI_Datatype type;
    const MPI_Op *ops;
    int op_count;
  } kinds[] = {{MPI_INT32_T, integer, LENGTH(integer)},
               {MPI_UINT32_T, integer, LENGTH(integer)},
               {MPI_INT64_T, integer, LENGTH(integer)},
               {MPI_UINT64_T, integer, LENGTH(integer)},
               {MPI_FLOAT, integer, 4},
               {MPI_DOUBLE, integer, 4},
               {MPI_C_FLOAT_COMPLEX, integer, 2},
               {MPI_LOGICAL, logical, LENGTH(logical)},
               {MPI_2INT, pair, LENGTH(pair)},
               {MPI_FLOAT_INT, pair, LENGTH(pair)},
               {MPI_2REAL, pair, LENGTH(pair)}};
  /* As any type, none of these is a NaN. */
  const float values[][2] = {{0, 0}, {1.5F, -2}, {-3.25F, 7}, {1.5F, 0}};
  Window open = open_window(2, sizeof(int)), closed = open_window(2, sizeof(int));
  MPI_Win_lock_all(0, open.win);
  MPI_Win_lock_all(0, closed.win);
  for (int i = 0; i < LONG_RUN; i++) fetch_and_op(&open, 0, MPI_SUM, 1);
  for (int kind = 0; kind < LENGTH(kinds); kind++) {
    for (int trial = 0; trial < kinds[kind].op_count * 16; trial++) {
      const float *first = values[trial % 4], *operand = values[trial / 4 % 4];
      int64_t fetched[2] = {0, 0};
      MPI_Accumulate(first, 2, MPI_FLOAT, rank, 0, 2, MPI_FLOAT, MPI_REPLACE, closed.win);
      MPI_Put(first, 2, MPI_FLOAT, rank, 0, 2, MPI_FLOAT, open.win);
      for (int side = 0; side < 2; side++) {
        const MPI_Win win = side == 0 ? open.win : closed.win;
        MPI_Win_flush(rank, win);
        MPI_Fetch_and_op(operand, &fetched[side], kinds[kind].type, rank, 0,
                         kinds[kind].ops[trial / 16], win);
        MPI_Win_flush(rank, win);
      }
      if (fetched[0] != fetched[1] || memcmp(open.base, closed.base, sizeof *values) != 0)
        FAIL("type %d differs in trial %d", kind, trial);
    }
  }
  MPI_Win_unlock_all(open.win);
  MPI_Win_unlock_all(closed.win);
  close_window(&open);
  close_window(&closed);
}

SCENARIO(a_mixture_seldom_interrupts_the_host, ALLOCATE | PROMISE) {
  const int triple[3] = {1, 1, 1};
  Window w = open_window(3, sizeof(int));
  MPI_Win_lock_all(0, w.win);
  const long before = read_counter("transom_closed_stripes");
  for (int round = 0; round < 10; round++) {
    for (int i = 0; i < LONG_RUN; i++) fetch_and_op(&w, 0, MPI_SUM, 1);
    MPI_Accumulate(triple, 3, MPI_INT, rank, 0, 3, MPI_INT, MPI_SUM, w.win);
  }
  CHECK_EQUAL(read_counter("transom_closed_stripes") - before, 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}
