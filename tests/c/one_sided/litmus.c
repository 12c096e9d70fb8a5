/* Store buffering: each of two ranks raises its own flag, completes that, and reads the other's.
 * If completion means what it says, they cannot both miss. */
#include <sched.h>
#include <stdatomic.h>

#include "window.h"

enum { PUT, RPUT, ACCUMULATE, RACCUMULATE, DERIVED, FETCH_AND_OP, GET_ACCUMULATE, SWAP, WRITES };
enum { FLUSH, FLUSH_ALL, UNLOCK, UNCHECKED_UNLOCK, UNLOCK_ALL, UNCHECKED_UNLOCK_ALL, COMPLETIONS };
/* The two ranks' flags lie in different stripes, so that no lock of an accumulate orders them. */
enum { MOST_ROUNDS = 1024, SPACING = 64, HALF = MOST_ROUNDS * SPACING };

static MPI_Datatype derived_byte;

static void raise_flag(const Window *w, int write, MPI_Aint place) {
  static const int8_t one = 1, zero = 0;
  static int8_t old;
  const MPI_Datatype byte = MPI_INT8_T;
  MPI_Request request = MPI_REQUEST_NULL;
  if (write == PUT) MPI_Put(&one, 1, byte, 0, place, 1, byte, w->win);
  if (write == RPUT) MPI_Rput(&one, 1, byte, 0, place, 1, byte, w->win, &request);
  if (write == ACCUMULATE) MPI_Accumulate(&one, 1, byte, 0, place, 1, byte, MPI_REPLACE, w->win);
  if (write == RACCUMULATE)
    MPI_Raccumulate(&one, 1, byte, 0, place, 1, byte, MPI_SUM, w->win, &request);
  if (write == DERIVED) MPI_Accumulate(&one, 1, byte, 0, place, 1, derived_byte, MPI_SUM, w->win);
  if (write == FETCH_AND_OP) MPI_Fetch_and_op(&one, &old, byte, 0, place, MPI_SUM, w->win);
  if (write == GET_ACCUMULATE)
    MPI_Get_accumulate(&one, 1, byte, &old, 1, byte, 0, place, 1, byte, MPI_MAX, w->win);
  if (write == SWAP) MPI_Compare_and_swap(&one, &zero, &old, byte, 0, place, w->win);
  if (request != MPI_REQUEST_NULL) MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void open_epoch(const Window *w, int completion) {
  const bool is_unchecked = completion == UNCHECKED_UNLOCK || completion == UNCHECKED_UNLOCK_ALL;
  if (completion == UNLOCK || completion == UNCHECKED_UNLOCK) {
    MPI_Win_lock(MPI_LOCK_SHARED, 0, is_unchecked ? MPI_MODE_NOCHECK : 0, w->win);
  } else {
    MPI_Win_lock_all(is_unchecked ? MPI_MODE_NOCHECK : 0, w->win);
  }
}

static void close_epoch(const Window *w, int completion) {
  if (completion == UNLOCK || completion == UNCHECKED_UNLOCK) {
    MPI_Win_unlock(0, w->win);
  } else {
    MPI_Win_unlock_all(w->win);
  }
}

static void complete(const Window *w, int completion) {
  if (completion == FLUSH) {
    MPI_Win_flush(0, w->win);
  } else if (completion == FLUSH_ALL) {
    MPI_Win_flush_all(w->win);
  } else {
    close_epoch(w, completion);
    open_epoch(w, completion);
  }
}

/* Only ranks that start within nanoseconds of each other can see a store that is still buffered.
 * `turns` is null for ranks on two hosts. */
static void start_together(atomic_int *turns, MPI_Comm pair) {
  if (turns == NULL) return (void)MPI_Barrier(pair);
  const int everyone = (atomic_fetch_add(turns, 1) / 2 + 1) * 2;
  for (int spins = 0; atomic_load(turns) < everyone; spins++) {
    if (spins > 2000) sched_yield();
  }
}

static void check_pair(const Window *w, int write, int completion, atomic_int *turns,
                       MPI_Comm pair) {
  int8_t seen[MOST_ROUNDS] = {0};
  const int rounds = turns != NULL ? MOST_ROUNDS : 16;
  const double deadline = seconds_now() + 0.02;
  if (rank == 0) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w->win);
    memset(w->base, 0, 2 * HALF);
    MPI_Win_unlock(0, w->win);
  }
  MPI_Barrier(pair);
  open_epoch(w, completion);
  int done = 0;
  /* On a busy machine the two seldom run at once, and more rounds would only take long. */
  for (int is_late = 0; done < rounds && !is_late; done++) {
    start_together(turns, pair);
    raise_flag(w, write, at(w, 0, rank * HALF + done * SPACING));
    complete(w, completion);
    MPI_Get(&seen[done], 1, MPI_INT8_T, 0, at(w, 0, (1 - rank) * HALF + done * SPACING), 1,
            MPI_INT8_T, w->win);
    MPI_Win_flush(0, w->win);
    if (done % 16 != 15) continue;
    is_late = seconds_now() > deadline;
    MPI_Allreduce(MPI_IN_PLACE, &is_late, 1, MPI_INT, MPI_MAX, pair);
  }
  close_epoch(w, completion);
  MPI_Allreduce(MPI_IN_PLACE, seen, done, MPI_INT8_T, MPI_MAX, pair);
  for (int round = 0; round < done; round++) {
    if (!seen[round]) FAIL("both ranks missed, with write %d and completion %d", write, completion);
  }
}

SCENARIO(completed_writes_are_seen, ALLOCATE | HEAP | DYNAMIC) {
  if (ranks < 2) return;
  Window w = open_window(2 * HALF, 1);
  MPI_Comm pair, host;
  MPI_Comm_split(comm, rank < 2 ? 0 : MPI_UNDEFINED, rank, &pair);
  if (rank < 2) {
    MPI_Win meeting;
    MPI_Aint bytes;
    atomic_int *turns;
    int neighbours, unit;
    MPI_Comm_split_type(pair, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &neighbours);
    MPI_Win_allocate_shared(sizeof *turns, 1, MPI_INFO_NULL, host, &turns, &meeting);
    atomic_store(turns, 0);
    MPI_Win_shared_query(meeting, 0, &bytes, &unit, &turns);
    MPI_Type_contiguous(1, MPI_INT8_T, &derived_byte);
    MPI_Type_commit(&derived_byte);
    for (int write = 0; write < WRITES; write++) {
      for (int completion = 0; completion < COMPLETIONS; completion++)
        check_pair(&w, write, completion, neighbours == 2 ? turns : NULL, pair);
    }
    MPI_Type_free(&derived_byte);
    MPI_Win_free(&meeting);
    MPI_Comm_free(&host);
    MPI_Comm_free(&pair);
  }
  close_window(&w);
}
