/* Two ranks take turns to hand each other a block, and each reads it as soon as it has arrived. */
#include "benchmark.h"

enum { FLAG = 0, DATA = 4096 };

typedef struct {
  Window window;
  int other, words;
  long spins_per_probe;
  int64_t *block, turn;
} Exchange;

#ifdef HAS_NOTIFIED_RMA

static void prepare(const Exchange *e) { MPIX_Win_set_num_notify(e->window.win, MPI_INFO_NULL, 1); }

static void deliver(const Exchange *e) {
  MPIX_Put_notify(e->block, e->words, MPI_INT64_T, e->other, e->window.starts[e->other] + DATA,
                  e->words, MPI_INT64_T, 0, e->window.win);
  MPI_Win_flush_local(e->other, e->window.win);
}

static void await(const Exchange *e) {
  MPI_Count count;
  MPIX_Win_wait_notify_value(e->window.win, 0, e->turn, &count);
}

#else

static void prepare(const Exchange *e) { (void)e; }

static void deliver(const Exchange *e) {
  const MPI_Aint start = e->window.starts[e->other];
  MPI_Win win = e->window.win;
  MPI_Put(e->block, e->words, MPI_INT64_T, e->other, start + DATA, e->words, MPI_INT64_T, win);
  MPI_Win_flush(e->other, win);
  MPI_Put(&e->turn, 1, MPI_INT64_T, e->other, start + FLAG, 1, MPI_INT64_T, win);
  MPI_Win_flush(e->other, win);
}

/* The probe drives an MPI whose puts need their target's help. */
static void await(const Exchange *e) {
  const volatile int64_t *flag = (int64_t *)(e->window.base + FLAG);
  int found;
  while (*flag < e->turn) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    for (long i = 1; i < e->spins_per_probe && *flag < e->turn; i++) continue;
  }
  MPI_Win_sync(e->window.win);
}

#endif

static void produce(Exchange *e) {
  e->block[0] = e->block[e->words - 1] = e->turn;
  deliver(e);
}

static void consume(const Exchange *e) {
  await(e);
  const int64_t *data = (int64_t *)(e->window.base + DATA);
  require(data[0] == e->turn && data[e->words - 1] == e->turn, "the block came before its signal");
}

static void take_turns(void *state, long iterations) {
  Exchange *e = state;
  for (long i = 0; i < iterations; i++) {
    e->turn++;
    if (rank == 0) produce(e);
    consume(e);
    if (rank == 1) produce(e);
  }
}

/* The time of one hand-over, which is half a round trip. */
double time_hand_over(void) {
  require(ranks == 2, "there are two ranks");
  const long bytes = number_setting("bytes", 8);
  Exchange e = {.window = open_window(DATA + bytes),
                .other = 1 - rank,
                .words = (int)(bytes / 8),
                .spins_per_probe = number_setting("spins_per_probe", 1),
                .block = zeroed_memory(bytes)};
  prepare(&e);
  MPI_Win_lock_all(0, e.window.win);
  const double nanoseconds = measure(take_turns, &e) / 2;
  MPI_Win_unlock_all(e.window.win);
  free(e.block);
  close_window(&e.window);
  return nanoseconds;
}
