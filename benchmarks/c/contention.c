/* Every rank updates rank 0's window at once, and flushes each update. */
#include "benchmark.h"

enum { HOME = 0, MARGIN = 32768 };

typedef struct {
  Window window;
  MPI_Aint place; /* Of this rank's updates, as a displacement. */
  int count;
  int64_t *ones;
  uint64_t updates, sum_of_tickets;
} Updates;

static void draw_tickets(void *state, long iterations) {
  Updates *u = state;
  for (long i = 0; i < iterations; i++) {
    int64_t ticket;
    MPI_Fetch_and_op(u->ones, &ticket, MPI_INT64_T, HOME, u->place, MPI_SUM, u->window.win);
    MPI_Win_flush(HOME, u->window.win);
    u->sum_of_tickets += (uint64_t)ticket;
  }
  u->updates += iterations;
}

static void add_to_own_block(void *state, long iterations) {
  Updates *u = state;
  for (long i = 0; i < iterations; i++) {
    MPI_Accumulate(u->ones, u->count, MPI_INT64_T, HOME, u->place, u->count, MPI_INT64_T, MPI_SUM,
                   u->window.win);
    MPI_Win_flush(HOME, u->window.win);
  }
  u->updates += iterations;
}

/* From the first rank's start to the last one's end, on the host's one clock. Ranks that outnumber
 * the cores take turns, so each one's own time would leave out its wait. */
static double seconds_of_all(Body *body, Updates *u, long iterations) {
  MPI_Barrier(MPI_COMM_WORLD);
  double times[2] = {-seconds_now()};
  body(u, iterations);
  times[1] = seconds_now();
  serve_until_all_are_done(MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, times, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return times[0] + times[1];
}

/* The nanoseconds for an update by whichever rank, in a batch that spans many time slices. */
static double measure_together(Body *body, Updates *u) {
  long iterations = 1;
  while (seconds_of_all(body, u, iterations) < 2 * row_seconds()) iterations *= 2;
  iterations *= 2;
  return 1e9 * seconds_of_all(body, u, iterations) / (double)(iterations * ranks);
}

/* The ranks' blocks are `spacing` bytes apart, so that zero gives them all the same one. */
static double time_updates(Updates *u, Body *body, MPI_Aint spacing) {
  const MPI_Aint block_bytes = u->count * (MPI_Aint)sizeof(int64_t);
  u->ones = zeroed_memory(block_bytes);
  for (int i = 0; i < u->count; i++) u->ones[i] = 1;
  u->window = open_window(2 * MARGIN + block_bytes + (rank == HOME ? ranks * spacing : 0));
  u->place = u->window.starts[HOME] + MARGIN + rank * spacing;
  MPI_Win_lock_all(0, u->window.win);
  const double nanoseconds = measure_together(body, u);
  MPI_Win_unlock_all(u->window.win);

  begin_local_access(&u->window);
  for (int origin = 0; origin < ranks && rank == HOME; origin++) {
    const uint64_t *block = (uint64_t *)(u->window.base + MARGIN + origin * spacing);
    for (int i = 0; i < u->count; i++) {
      require(block[i] == u->updates * (spacing == 0 ? ranks : 1), "each update counted");
    }
  }
  end_local_access(&u->window);
  close_window(&u->window);
  free(u->ones);
  return nanoseconds;
}

double time_shared_counter(void) {
  Updates u = {.count = 1};
  const double nanoseconds = time_updates(&u, draw_tickets, 0);
  const uint64_t tickets = u.updates * ranks;
  MPI_Allreduce(MPI_IN_PLACE, &u.sum_of_tickets, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  require(u.sum_of_tickets == tickets * (tickets - 1) / 2, "no ticket was drawn twice");
  return nanoseconds;
}

double time_disjoint_sums(void) {
  Updates u = {.count = (int)number_setting("count", 1)};
  const MPI_Aint spacing = number_setting("spacing", 512 << 10);
  require(spacing >= u.count * (MPI_Aint)sizeof(int64_t), "the blocks are disjoint");
  return time_updates(&u, add_to_own_block, spacing);
}
