/* Locks exclude, share and starve nobody, and passive targets always progress. */
#include <sched.h>
#include <unistd.h>

#include "window.h"

static int add(const Window *w, int target, int index, int amount) {
  int before;
  MPI_Fetch_and_op(&amount, &before, MPI_INT, target, at(w, target, index), MPI_SUM, w->win);
  MPI_Win_flush(target, w->win);
  return before;
}

enum { EXCLUSIVE, ONE_SHARED, ALL_SHARED };

static void lock_root(const Window *w, int kind) {
  if (kind == ALL_SHARED) {
    MPI_Win_lock_all(0, w->win);
  } else {
    MPI_Win_lock(kind == EXCLUSIVE ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, w->win);
  }
}

static void unlock_root(const Window *w, int kind) {
  if (kind == ALL_SHARED) {
    MPI_Win_unlock_all(w->win);
  } else {
    MPI_Win_unlock(0, w->win);
  }
}

/* Each holder counts itself in: a writer as 1,000, a reader as 1. */
SCENARIO(writers_exclude_all_holders, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  for (int round = 0; round < 45; round++) {
    const int kind = (round + rank) % 3, weight = kind == EXCLUSIVE ? 1000 : 1;
    lock_root(&w, kind);
    const int holders = add(&w, 0, 0, weight);
    CHECK(holders < (kind == EXCLUSIVE ? 1 : 1000));
    add(&w, 0, 0, -weight);
    unlock_root(&w, kind);
  }
  close_window(&w);
}

/* The sizes lie on each side of those at which a transfer is cut up, or read only as it leaves. */
SCENARIO(long_transfers_stay_inside_their_lock, ALLOCATE | HEAP) {
  enum { MOST = 150000 };
  static int data[MOST];
  const int counts[] = {2048, 2049, 9000, 16384, 16385, MOST};
  Window w = open_window(MOST, sizeof(int));
  for (int round = 0; round < 36; round++) {
    const int count = counts[round % 6], writes = (round / 6 + rank) % 2;
    for (int i = 0; i < MOST; i++) data[i] = writes ? round * ranks + rank : -1;
    lock_root(&w, writes ? EXCLUSIVE : ONE_SHARED);
    if (writes) {
      MPI_Put(data, MOST, MPI_INT, 0, 0, MOST, MPI_INT, w.win);
      MPI_Win_flush_local(0, w.win);
      memset(data, 0xff, sizeof data);
    } else {
      MPI_Get(data, count, MPI_INT, 0, 0, count, MPI_INT, w.win);
    }
    unlock_root(&w, EXCLUSIVE);
    for (int i = 0; i < count && !writes; i++) CHECK(data[i] == data[0] && data[i] >= 0);
  }
  close_window(&w);
}

SCENARIO(shared_locks_are_held_together, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  const int kind = rank % 2 ? ALL_SHARED : ONE_SHARED;
  lock_root(&w, kind);
  add(&w, 0, 0, 1);
  MPI_Barrier(comm);
  CHECK_EQUAL(add(&w, 0, 0, 0), ranks);
  unlock_root(&w, kind);
  close_window(&w);
}

SCENARIO(locks_on_several_targets, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  int turns[ranks];
  for (int target = 0; target < ranks; target++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
    turns[target] = add(&w, target, 0, 1);
  }
  for (int target = 0; target < ranks; target++) MPI_Win_unlock(target, w.win);
  for (int target = 0; target < ranks; target++) CHECK_EQUAL(turns[target], turns[0]);
  close_window(&w);
}

/* No flush comes between the locks, so only the library can keep them in order. */
SCENARIO(locks_in_one_order_do_not_deadlock, ALLOCATE | HEAP | PROMISE) {
  Window w = open_window(1, sizeof(int));
  for (int round = 0; round < 10; round++) {
    MPI_Barrier(comm);
    for (int target = 0; target < ranks; target++)
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
    CHECK_EQUAL(add(&w, ranks - 1, 0, 1) / ranks, round);
    for (int target = 0; target < ranks; target++) MPI_Win_unlock(target, w.win);
  }
  close_window(&w);
}

SCENARIO(locks_on_two_windows_do_not_deadlock, ALLOCATE | PROMISE) {
  Window outer = open_window(1, sizeof(int)), inner = open_window(1, sizeof(int));
  for (int round = 0; round < 10; round++) {
    MPI_Barrier(comm);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, outer.win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, ranks - 1, 0, inner.win);
    const int turn = add(&outer, 0, 0, 1);
    CHECK_EQUAL(add(&inner, ranks - 1, 0, 1), turn);
    MPI_Win_unlock(ranks - 1, inner.win);
    MPI_Win_unlock(0, outer.win);
  }
  close_window(&inner);
  close_window(&outer);
}

/* Two readers keep each lock-all epoch open until the other has begun its next, if that comes soon.
 * Between hosts such a lock may pass the writer, but not for ever. */
SCENARIO(overlapping_lock_alls_let_a_writer_in, ALLOCATE | PROMISE) {
  if (ranks < 3) return;
  Window w = open_window(2, sizeof(int));
  const double deadline = seconds_now() + 30;
  if (rank == 0) {
    for (int i = 0; i < 2; i++)
      MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    lock_root(&w, EXCLUSIVE);
    add(&w, 0, 0, 1);
    unlock_root(&w, EXCLUSIVE);
  }
  for (int round = 0, served = rank < ranks - 2; !served; round++) {
    lock_root(&w, ALL_SHARED);
    served = add(&w, 0, 0, 0);
    const int epochs = add(&w, 0, 1, 1) + 1;
    if (round == 0) MPI_Send(NULL, 0, MPI_BYTE, 0, 0, comm);
    const double limit = seconds_now() + 0.15;
    while (!served && add(&w, 0, 1, 0) == epochs && seconds_now() < limit) usleep(1000);
    unlock_root(&w, ALL_SHARED);
    CHECK(seconds_now() < deadline);
  }
  close_window(&w);
}

/* The crowd takes the lock without a pause until the last rank has had it. */
static void check_not_starved(int crowd_kind, int lone_kind) {
  Window w = open_window(1, sizeof(int));
  const double deadline = seconds_now() + 60;
  if (rank == ranks - 1) {
    for (int i = 0; i < rank; i++) MPI_Recv(NULL, 0, MPI_BYTE, i, 0, comm, MPI_STATUS_IGNORE);
    lock_root(&w, lone_kind);
    add(&w, 0, 0, 1);
    unlock_root(&w, lone_kind);
  } else {
    for (int round = 0, served = 0; !served; round++) {
      lock_root(&w, crowd_kind);
      served = add(&w, 0, 0, 0);
      sched_yield();
      unlock_root(&w, crowd_kind);
      if (round == 0) MPI_Send(NULL, 0, MPI_BYTE, ranks - 1, 0, comm);
      CHECK(seconds_now() < deadline);
    }
  }
  close_window(&w);
}

SCENARIO(locks_starve_nobody, ALLOCATE | HEAP | PROMISE) {
  check_not_starved(ONE_SHARED, EXCLUSIVE);
  check_not_starved(ALL_SHARED, EXCLUSIVE);
  check_not_starved(EXCLUSIVE, EXCLUSIVE);
  check_not_starved(EXCLUSIVE, ONE_SHARED);
  check_not_starved(EXCLUSIVE, ALL_SHARED);
}

/* Locking one's own memory keeps others out from plain loads and stores too. */
SCENARIO(own_lock_guards_stores, EVERY_FLAVOR) {
  Window w = open_window(2, sizeof(int));
  volatile int *mine = w.base;
  for (int round = 1; round <= 30; round++) {
    int seen[2];
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, w.win);
    mine[0] = round;
    sched_yield();
    mine[1] = round;
    MPI_Win_unlock(rank, w.win);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win);
    MPI_Get(seen, 2, MPI_INT, next, at(&w, next, 0), 2, MPI_INT, w.win);
    MPI_Win_unlock(next, w.win);
    CHECK_EQUAL(seen[0], seen[1]);
  }
  close_window(&w);
}

SCENARIO(no_locks_needs_nocheck, EVERY_FLAVOR | PROMISE) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, "no_locks", "true");
  Window w = open_window_with_info(1, sizeof(int), info);
  MPI_Info_free(&info);
  MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win), MPI_ERR_RMA_SYNC, "no_locks");
  CHECK_ERROR(MPI_Win_lock_all(0, w.win), MPI_ERR_RMA_SYNC);
  CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, next, MPI_MODE_NOCHECK, w.win), MPI_SUCCESS);
  add(&w, next, 0, 5);
  CHECK_EQUAL(add(&w, next, 0, 0), 5);
  CHECK_ERROR(MPI_Win_unlock(next, w.win), MPI_SUCCESS);
  close_window(&w);
}

/* Rank 0 polls one window while the others first need it on another. */
SCENARIO(progress_covers_all_windows, EVERY_FLAVOR) {
  Window polled = open_window(1, sizeof(int)), other = open_window(1, sizeof(int));
  const double deadline = seconds_now() + 60;
  MPI_Win_lock_all(0, polled.win);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, other.win);
  add(&other, 0, 0, 1);
  MPI_Win_unlock(0, other.win);
  add(&polled, 0, 0, 1);
  while (rank == 0 && add(&polled, 0, 0, 0) < ranks) CHECK(seconds_now() < deadline);
  MPI_Win_unlock_all(polled.win);
  CHECK(rank != 0 || *(int *)other.base == ranks);
  close_window(&other);
  close_window(&polled);
}

/* An operation that is never flushed still arrives, while both ranks wait for something else. */
SCENARIO(unflushed_put_arrives, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(1, sizeof(int));
  const double deadline = seconds_now() + 20;
  const int one = 1;
  MPI_Win_lock_all(0, w.win);
  MPI_Put(&one, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win);
  MPI_Win_flush_local(next, w.win);
  while (*(volatile int *)w.base == 0) {
    CHECK(seconds_now() < deadline);
    MPI_Win_sync(w.win);
    sched_yield();
  }
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}
