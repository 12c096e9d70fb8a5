/* Each kind of synchronisation, and changes from one kind to another. */
#include <sched.h>

#include "window.h"

SCENARIO(post_start_ring, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  MPI_Group origin = group_of(previous), target = group_of(next);
  for (int round = 1; round <= 6; round++) {
    const int value = 100 * round + rank;
    *(int *)w.base = -1; /* No put may arrive before the post. */
    MPI_Win_post(origin, 0, w.win);
    MPI_Win_start(target, 0, w.win);
    MPI_Put(&value, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win);
    MPI_Win_complete(w.win);
    if (round % 2) {
      MPI_Win_wait(w.win);
    } else {
      for (int done = 0; !done;) MPI_Win_test(w.win, &done);
    }
    CHECK_EQUAL(*(int *)w.base, 100 * round + previous);
  }
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
  close_window(&w);
}

/* Only rank 0 is exposed, to everyone. The others post to the empty group. */
SCENARIO(post_start_empty_groups, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  const int one = 1;
  MPI_Group everyone, root = group_of(0);
  MPI_Win_get_group(w.win, &everyone);
  MPI_Win_start(MPI_GROUP_EMPTY, 0, w.win);
  MPI_Win_complete(w.win);
  MPI_Win_post(rank == 0 ? everyone : MPI_GROUP_EMPTY, 0, w.win);
  MPI_Win_start(root, 0, w.win);
  MPI_Accumulate(&one, 1, MPI_INT, 0, at(&w, 0, 0), 1, MPI_INT, MPI_SUM, w.win);
  MPI_Win_complete(w.win);
  MPI_Win_wait(w.win);
  CHECK_EQUAL(*(int *)w.base, rank == 0 ? ranks : 0);
  MPI_Group_free(&everyone);
  MPI_Group_free(&root);
  close_window(&w);
}

/* A get and a put make an increment, which only the lock keeps whole. */
SCENARIO(exclusive_lock_counter, EVERY_FLAVOR) {
  enum { ROUNDS = 20 };
  Window w = open_window(1, sizeof(int));
  int value;
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
    MPI_Get(&value, 1, MPI_INT, 0, at(&w, 0, 0), 1, MPI_INT, w.win);
    MPI_Win_flush(0, w.win);
    value++;
    MPI_Put(&value, 1, MPI_INT, 0, at(&w, 0, 0), 1, MPI_INT, w.win);
    MPI_Win_unlock(0, w.win);
  }
  MPI_Barrier(comm);
  MPI_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOCHECK, w.win);
  MPI_Get(&value, 1, MPI_INT, 0, at(&w, 0, 0), 1, MPI_INT, w.win);
  MPI_Win_unlock(0, w.win);
  CHECK_EQUAL(value, ROUNDS * ranks);
  close_window(&w);
}

/* After each kind of flush, the origin's buffer may change. */
SCENARIO(lock_all_flushes, EVERY_FLAVOR) {
  Window w = open_window(4, sizeof(int));
  const int *mine = w.base;
  int value;
  MPI_Win_lock_all(0, w.win);
  for (int i = 0; i < 4; i++) {
    value = 10 * rank + i + 1;
    MPI_Put(&value, 1, MPI_INT, next, at(&w, next, i), 1, MPI_INT, w.win);
    if (i == 0) MPI_Win_flush_local(next, w.win);
    if (i == 1) MPI_Win_flush_local_all(w.win);
    if (i == 2) MPI_Win_flush(next, w.win);
    if (i == 3) MPI_Win_flush_all(w.win);
  }
  MPI_Barrier(comm);
  MPI_Win_sync(w.win);
  for (int i = 0; i < 4; i++) CHECK_EQUAL(mine[i], 10 * previous + i + 1);
  MPI_Get(&value, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win);
  MPI_Win_flush_local(next, w.win);
  CHECK_EQUAL(value, 10 * rank + 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

/* A fence that no operation follows opens no epoch. */
SCENARIO(lock_or_start_after_fence, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  const int one = 1;
  MPI_Group origin = group_of(previous), target = group_of(next);
  MPI_Win_fence(0, w.win);
  MPI_Accumulate(&one, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, MPI_SUM, w.win);
  MPI_Win_fence(0, w.win);
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win);
  MPI_Accumulate(&one, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, MPI_SUM, w.win);
  MPI_Win_unlock(next, w.win);
  MPI_Barrier(comm);
  MPI_Win_fence(0, w.win);
  MPI_Win_post(origin, 0, w.win);
  MPI_Win_start(target, 0, w.win);
  MPI_Accumulate(&one, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, MPI_SUM, w.win);
  MPI_Win_complete(w.win);
  MPI_Win_wait(w.win);
  CHECK_EQUAL(*(int *)w.base, 3);
  MPI_Group_free(&origin);
  MPI_Group_free(&target);
  close_window(&w);
}

/* Rank 0 makes no MPI call until every other rank has locked, read and added to its memory. */
SCENARIO(progress_without_target, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(2, sizeof(int));
  if (rank == 0) {
    const double deadline = seconds_now() + 60;
    while (__atomic_load_n((int *)w.base, __ATOMIC_ACQUIRE) < ranks - 1) {
      CHECK(seconds_now() < deadline);
      sched_yield();
    }
  } else {
    const int one = 1;
    int value = -1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
    MPI_Get(&value, 1, MPI_INT, 0, at(&w, 0, 1), 1, MPI_INT, w.win);
    MPI_Win_flush(0, w.win);
    CHECK_EQUAL(value, 0);
    MPI_Fetch_and_op(&one, &value, MPI_INT, 0, at(&w, 0, 0), MPI_SUM, w.win);
    MPI_Win_unlock(0, w.win);
  }
  close_window(&w);
}
