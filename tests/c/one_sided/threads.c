/* One-sided calls from several threads of a rank at once. */
#include "run_threads.h"
#include "window.h"

enum { CROWD = 24, ROUNDS = 40 };

static void count_and_flush(int thread, void *state) {
  const Window *w = state;
  const int one = 1;
  for (int round = 0, last = -1; round < ROUNDS; round++) {
    int ticket = -1;
    MPI_Fetch_and_op(&one, &ticket, MPI_INT, thread % ranks, at(w, thread % ranks, 2048), MPI_SUM,
                     w->win);
    MPI_Win_flush(thread % ranks, w->win);
    CHECK(ticket > last);
    last = ticket;
  }
}

SCENARIO(threads_fetch_and_flush, EVERY_FLAVOR) {
  Window w = open_window(4096, sizeof(int));
  MPI_Win_lock_all(0, w.win);
  run_threads(CROWD, count_and_flush, &w);
  settle(&w);
  CHECK_EQUAL(((int *)w.base)[2048], (CROWD + ranks - 1 - rank) / ranks * ROUNDS * ranks);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

static void increment_under_lock(int target, void *state) {
  const Window *w = state;
  for (int round = 0; round < ROUNDS; round++) {
    int value;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w->win);
    MPI_Get(&value, 1, MPI_INT, target, at(w, target, 0), 1, MPI_INT, w->win);
    MPI_Win_flush(target, w->win);
    value++;
    MPI_Put(&value, 1, MPI_INT, target, at(w, target, 0), 1, MPI_INT, w->win);
    MPI_Win_unlock(target, w->win);
  }
}

SCENARIO(threads_lock_different_targets, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  run_threads(ranks, increment_under_lock, &w);
  MPI_Barrier(comm);
  CHECK_EQUAL(*(int *)w.base, ROUNDS * ranks);
  close_window(&w);
}

/* Threads 0 and 1 expose a window each, and thread 2 accesses both in turn. */
static void expose_or_access(int thread, void *state) {
  const Window *windows = state;
  MPI_Group group = group_of(thread < 2 ? previous : next);
  for (int round = 1; round <= ROUNDS / 2; round++) {
    if (thread < 2) {
      MPI_Win_post(group, 0, windows[thread].win);
      MPI_Win_wait(windows[thread].win);
      CHECK_EQUAL(*(int *)windows[thread].base, round);
      continue;
    }
    for (int i = 0; i < 2; i++) {
      const Window *w = &windows[(round + i) % 2];
      MPI_Win_start(group, 0, w->win);
      MPI_Put(&round, 1, MPI_INT, next, at(w, next, 0), 1, MPI_INT, w->win);
      MPI_Win_complete(w->win);
    }
  }
  MPI_Group_free(&group);
}

SCENARIO(a_wait_blocks_only_its_thread, EVERY_FLAVOR) {
  Window windows[2] = {open_window(1, sizeof(int)), open_window(1, sizeof(int))};
  run_threads(3, expose_or_access, windows);
  close_window(&windows[0]);
  close_window(&windows[1]);
}

static void create_use_and_free(int thread, void *state) {
  MPI_Comm own = ((MPI_Comm *)state)[thread];
  for (int round = 0; round < 6; round++) {
    int on_stack[3000], *base = on_stack, value = 100 * thread + round;
    MPI_Win win;
    if (round % 2) {
      MPI_Win_allocate(sizeof on_stack, sizeof(int), MPI_INFO_NULL, own, &base, &win);
    } else {
      MPI_Win_create(on_stack, sizeof on_stack, sizeof(int), MPI_INFO_NULL, own, &win);
    }
    base[1500] = -1;
    MPI_Win_fence(0, win);
    MPI_Put(&value, 1, MPI_INT, next, 1500, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(base[1500], value);
    MPI_Win_free(&win);
  }
}

SCENARIO(threads_create_windows, ONCE) {
  MPI_Comm comms[3];
  for (int i = 0; i < LENGTH(comms); i++) MPI_Comm_dup(comm, &comms[i]);
  run_threads(LENGTH(comms), create_use_and_free, comms);
  for (int i = 0; i < LENGTH(comms); i++) MPI_Comm_free(&comms[i]);
}
