#include "rma.h"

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

void act_as_origin(const Transfer *t, long iterations) {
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
}

void act_as_target(const Transfer *t, long iterations) {
  for (long i = 0; i < iterations; i++) {
    if (t->sync == FENCE) {
      MPI_Win_fence(0, t->window.win);
    } else {
      MPI_Win_post(t->other, 0, t->window.win);
      MPI_Win_wait(t->window.win);
    }
  }
}
