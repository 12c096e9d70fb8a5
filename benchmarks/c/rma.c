/* Sets up a row of rma.h, and checks what it has moved. */
#include "rma.h"

static const char calls[] =
    "put get accumulate get_accumulate fetch_and_op compare_and_swap rput rget raccumulate "
    "rget_accumulate none";
static const char syncs[] =
    "flush flush_local flush_all none lock shared_lock lock_all fence post_start";

static void run(void *state, long iterations) {
  Transfer *t = state;
  if (rank == 0) {
    act_as_origin(t, iterations);
    /* Work that is still under way counts. */
    if (t->sync == FLUSH_LOCAL || t->sync == NO_SYNC) MPI_Win_flush(TARGET, t->window.win);
  } else if (t->sync == FENCE || (t->sync == POST_START && rank == TARGET)) {
    act_as_target(t, iterations);
  }
  t->iterations += iterations;
}

static bool only_reads(const Transfer *t) {
  return t->call == GET || t->call == RGET || t->operation == NO_OP;
}

/* A float's sum stays exact only in steps of one. */
static uint64_t operand(const Transfer *t, MPI_Aint index) {
  return t->origin.element == FLOAT && t->operation == SUM && !only_reads(t) ? 1 : 1 + index % 127;
}

static uint64_t value_after(const Transfer *t, MPI_Aint index, uint64_t iterations) {
  const uint64_t value = operand(t, index), float_limit = 1 << 24;
  if (only_reads(t)) return value;
  if (t->call == NO_CALL) return 0;
  if (t->call == COMPARE_AND_SWAP) return iterations;
  if (t->call == PUT || t->call == RPUT) return value;
  if (t->operation == BXOR) return iterations % 2 * value;
  if (t->operation != SUM) return value;
  return t->origin.element == FLOAT && iterations > float_limit ? float_limit : iterations * value;
}

static void fill(const Transfer *t, const Layout *layout, char *buffer) {
  for (MPI_Aint i = 0; i < (MPI_Aint)t->batch * layout->elements; i++) {
    store(layout, buffer, place_of(layout, i), operand(t, i));
  }
}

static void check(const Transfer *t, const Layout *layout, const char *buffer,
                  uint64_t iterations) {
  MPI_Aint place = 0;
  bool right = true;
  for (MPI_Aint i = 0; i < (MPI_Aint)t->batch * layout->elements; i++) {
    while (place < place_of(layout, i)) right &= holds(layout, buffer, place++, 0);
    right &= holds(layout, buffer, place++, value_after(t, i, iterations));
  }
  require(right, "the data and the gaps between them are right");
}

static Transfer prepare(void) {
  const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_BOR, MPI_BXOR, MPI_REPLACE, MPI_NO_OP};
  Transfer t = {.call = choice_setting("call", calls),
                .sync = choice_setting("sync", syncs),
                .operation = choice_setting("op", "sum max bor bxor replace no_op"),
                .batch = (int)number_setting("batch", 1),
                .margin = number_setting("margin", 32768),
                .target = target_layout()};
  t.op = ops[t.operation];
  t.origin = choice_setting("origin", "contiguous same") ? target_layout() : contiguous_layout();
  const MPI_Aint unit = (MPI_Aint)t.batch * t.origin.element_bytes;
  const MPI_Aint origin_bytes = (rank == 0 ? unit * t.origin.extent : 0) + 2 * sizeof(uint64_t);
  t.data = zeroed_memory(origin_bytes);
  t.result = zeroed_memory(origin_bytes);
  t.window = open_window(unit * t.target.extent + 2 * t.margin);
  begin_local_access(&t.window);
  if (rank == 0) fill(&t, &t.origin, t.data);
  if (rank == TARGET && only_reads(&t)) fill(&t, &t.target, t.window.base + t.margin);
  end_local_access(&t.window);
  MPI_Group world;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, (int[]){rank == 0 ? TARGET : 0}, &t.other);
  MPI_Group_free(&world);
  return t;
}

typedef double Timer(Body *body, void *state);

/* On a new window. */
static double time_transfer(Timer *time) {
  Transfer t = prepare();
  if (t.sync < LOCK && rank == 0) MPI_Win_lock_all(0, t.window.win);
  if (t.sync == FENCE) MPI_Win_fence(0, t.window.win);
  const double nanoseconds = time(run, &t) / t.batch;
  if (t.sync == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, t.window.win);
  if (t.sync < LOCK && rank == 0) MPI_Win_unlock_all(t.window.win);

  const bool fetches =
      t.call != PUT && t.call != RPUT && t.call != ACCUMULATE && t.call != RACCUMULATE;
  begin_local_access(&t.window);
  if (rank == 0 && fetches) check(&t, &t.origin, t.result, t.iterations - 1);
  if (rank == TARGET) check(&t, &t.target, t.window.base + t.margin, t.iterations);
  end_local_access(&t.window);

  close_window(&t.window);
  MPI_Group_free(&t.other);
  free_layout(&t.origin);
  free_layout(&t.target);
  free(t.data);
  free(t.result);
  return nanoseconds;
}

double time_rma(void) { return time_transfer(measure); }

static double time_without_warm_up(Body *body, void *state) {
  const long operations = number_setting("operations", 1000);
  const double start = seconds_now();
  body(state, operations);
  return 1e9 * (seconds_now() - start) / (double)operations;
}

/* The median over `windows` windows of the time that rank 0 takes for its first operations. */
double time_first_operations(void) {
  const int windows = (int)number_setting("windows", 15);
  double *samples = zeroed_memory(windows * sizeof *samples);
  for (int i = 0; i < windows; i++) samples[i] = time_transfer(time_without_warm_up);
  double nanoseconds = median(samples, windows);
  MPI_Bcast(&nanoseconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  free(samples);
  return nanoseconds;
}
