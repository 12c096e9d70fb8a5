/* Rank 0 makes one kind of call on rank 1, `batch` times for each synchronisation. */
#include "layout.h"

enum {
  PUT,
  GET,
  ACCUMULATE,
  GET_ACCUMULATE,
  FETCH_AND_OP,
  COMPARE_AND_SWAP,
  RPUT,
  RGET,
  RACCUMULATE,
  RGET_ACCUMULATE,
  NO_CALL
};
static const char calls[] =
    "put get accumulate get_accumulate fetch_and_op compare_and_swap rput rget raccumulate "
    "rget_accumulate none";

/* Those before LOCK work inside one long lock-all epoch. */
enum { FLUSH, FLUSH_LOCAL, FLUSH_ALL, NO_SYNC, LOCK, SHARED_LOCK, LOCK_ALL, FENCE, POST_START };
static const char syncs[] =
    "flush flush_local flush_all none lock shared_lock lock_all fence post_start";

enum { SUM, MAX, BOR, BXOR, REPLACE, NO_OP };
enum { TARGET = 1 };

typedef struct {
  int call, sync, operation, batch;
  MPI_Op op;
  Layout origin, target;
  Window window;
  MPI_Aint margin; /* Bytes of the window on each side of the data. */
  MPI_Group other;
  char *data, *result;
  uint64_t iterations; /* So far. */
} Transfer;

#define INLINE static inline __attribute__((always_inline))

INLINE void issue(const Transfer *t, int call, int slot, MPI_Aint start, uint64_t iteration) {
  const MPI_Aint offset = slot * t->origin.extent * t->origin.element_bytes;
  const MPI_Aint place = start + slot * t->target.extent * t->target.element_bytes;
  char *data = t->data + offset, *result = t->result + offset;
  const int count = t->origin.count, target_count = t->target.count;
  MPI_Datatype type = t->origin.type, target_type = t->target.type;
  MPI_Win win = t->window.win;
  MPI_Request request;
  switch (call) {
    case PUT:
      MPI_Put(data, count, type, TARGET, place, target_count, target_type, win);
      return;
    case GET:
      MPI_Get(result, count, type, TARGET, place, target_count, target_type, win);
      return;
    case ACCUMULATE:
      MPI_Accumulate(data, count, type, TARGET, place, target_count, target_type, t->op, win);
      return;
    case GET_ACCUMULATE:
      MPI_Get_accumulate(data, count, type, result, count, type, TARGET, place, target_count,
                         target_type, t->op, win);
      return;
    case FETCH_AND_OP:
      MPI_Fetch_and_op(data, result, type, TARGET, place, t->op, win);
      return;
    case COMPARE_AND_SWAP: /* It counts, so that every swap succeeds. An int is the low half. */
      ((uint64_t *)data)[0] = iteration + 1;
      ((uint64_t *)data)[1] = iteration;
      MPI_Compare_and_swap(data, data + sizeof(uint64_t), result, type, TARGET, place, win);
      return;
    case RPUT:
      MPI_Rput(data, count, type, TARGET, place, target_count, target_type, win, &request);
      break;
    case RGET:
      MPI_Rget(result, count, type, TARGET, place, target_count, target_type, win, &request);
      break;
    case RACCUMULATE:
      MPI_Raccumulate(data, count, type, TARGET, place, target_count, target_type, t->op, win,
                      &request);
      break;
    case RGET_ACCUMULATE:
      MPI_Rget_accumulate(data, count, type, result, count, type, TARGET, place, target_count,
                          target_type, t->op, win, &request);
      break;
    default:
      return;
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

INLINE void begin_epoch(const Transfer *t, int sync) {
  if (sync == LOCK) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, t->window.win);
  if (sync == SHARED_LOCK) MPI_Win_lock(MPI_LOCK_SHARED, TARGET, 0, t->window.win);
  if (sync == LOCK_ALL) MPI_Win_lock_all(0, t->window.win);
  if (sync == POST_START) MPI_Win_start(t->other, 0, t->window.win);
}

INLINE void complete(const Transfer *t, int sync) {
  if (sync == FLUSH) MPI_Win_flush(TARGET, t->window.win);
  if (sync == FLUSH_LOCAL) MPI_Win_flush_local(TARGET, t->window.win);
  if (sync == FLUSH_ALL) MPI_Win_flush_all(t->window.win);
  if (sync == LOCK || sync == SHARED_LOCK) MPI_Win_unlock(TARGET, t->window.win);
  if (sync == LOCK_ALL) MPI_Win_unlock_all(t->window.win);
  if (sync == FENCE) MPI_Win_fence(0, t->window.win);
  if (sync == POST_START) MPI_Win_complete(t->window.win);
}

INLINE void loop(const Transfer *t, int call, int sync, int batch, long iterations) {
  const MPI_Aint start = t->window.starts[TARGET] + t->margin;
  for (long i = 0; i < iterations; i++) {
    begin_epoch(t, sync);
    for (int slot = 0; slot < batch; slot++) issue(t, call, slot, start, t->iterations + i);
    complete(t, sync);
  }
}

/* The shortest rows take a few nanoseconds, so their loops are compiled with no choice left. */
INLINE void loop_of_call(const Transfer *t, int call, long iterations) {
  if (t->sync == FLUSH && t->batch == 1) {
    loop(t, call, FLUSH, 1, iterations);
  } else if (t->sync == NO_SYNC && t->batch == 1) {
    loop(t, call, NO_SYNC, 1, iterations);
  } else if (t->sync == LOCK && t->batch == 1) {
    loop(t, call, LOCK, 1, iterations);
  } else {
    loop(t, call, t->sync, t->batch, iterations);
  }
}

static void act_as_origin(const Transfer *t, long iterations) {
  switch (t->call) {
    case PUT:
      loop_of_call(t, PUT, iterations);
      break;
    case GET:
      loop_of_call(t, GET, iterations);
      break;
    case ACCUMULATE:
      loop_of_call(t, ACCUMULATE, iterations);
      break;
    case FETCH_AND_OP:
      loop_of_call(t, FETCH_AND_OP, iterations);
      break;
    case COMPARE_AND_SWAP:
      loop_of_call(t, COMPARE_AND_SWAP, iterations);
      break;
    case RGET:
      loop_of_call(t, RGET, iterations);
      break;
    default:
      loop_of_call(t, t->call, iterations);
  }
  /* Work that is still under way counts. */
  if (t->sync == FLUSH_LOCAL || t->sync == NO_SYNC) MPI_Win_flush(TARGET, t->window.win);
}

static void run(void *state, long iterations) {
  Transfer *t = state;
  if (rank == 0) {
    act_as_origin(t, iterations);
  } else if (t->sync == FENCE) {
    for (long i = 0; i < iterations; i++) MPI_Win_fence(0, t->window.win);
  } else if (t->sync == POST_START && rank == TARGET) {
    for (long i = 0; i < iterations; i++) {
      MPI_Win_post(t->other, 0, t->window.win);
      MPI_Win_wait(t->window.win);
    }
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

double time_rma(void) {
  Transfer t = prepare();
  if (t.sync < LOCK && rank == 0) MPI_Win_lock_all(0, t.window.win);
  if (t.sync == FENCE) MPI_Win_fence(0, t.window.win);
  const double nanoseconds = measure(run, &t) / t.batch;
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
