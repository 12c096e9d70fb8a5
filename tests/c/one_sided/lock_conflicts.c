/* Locks that could wait for each other. The sleeps only make the bad order likely. */
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "window.h"

static int add_at(const Window *w, int target, int amount) {
  int before;
  MPI_Fetch_and_op(&amount, &before, MPI_INT, target, at(w, target, 0), MPI_SUM, w->win);
  MPI_Win_flush(target, w->win);
  return before;
}

/* Returns once the lock is held. */
static void hold(const Window *w, int kind, int target) {
  MPI_Win_lock(kind, target, 0, w->win);
  add_at(w, target, 0);
}

static void tell(int other) { MPI_Send(NULL, 0, MPI_BYTE, other, 0, comm); }

static void hear(int other) { MPI_Recv(NULL, 0, MPI_BYTE, other, 0, comm, MPI_STATUS_IGNORE); }

/* Rank 0 keeps its shared lock until rank 1 has one too, while rank 2 waits to write. */
static void pass_a_writer(int passes) {
  if (ranks < 3) return;
  Window w = open_window(1, sizeof(int));
  for (int target = 0; target < 3; target++) {
    if (rank == 0) {
      hold(&w, MPI_LOCK_SHARED, target);
      tell(2);
      tell(1);
      hear(1);
      MPI_Win_unlock(target, w.win);
    } else if (rank == 1) {
      hear(0);
      usleep(30000);
      for (int pass = 1; pass < passes; pass++) {
        hold(&w, MPI_LOCK_SHARED, target);
        MPI_Win_unlock(target, w.win);
      }
      MPI_Win_lock_all(0, w.win);
      CHECK_EQUAL(add_at(&w, target, 0), 0);
      tell(0);
      MPI_Win_unlock_all(w.win);
    } else if (rank == 2) {
      hear(0);
      MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
      add_at(&w, target, 1);
      MPI_Win_unlock(target, w.win);
    }
    MPI_Barrier(comm);
  }
  close_window(&w);
}

SCENARIO(readers_pass_a_waiting_writer, ALLOCATE | HEAP) { pass_a_writer(1); }

/* With a longer wait for each pass, this would take a quarter of an hour for each target. */
SCENARIO(a_reader_keeps_passing_a_writer, ALLOCATE) { pass_a_writer(300); }

/* Both ranks take the first window's lock before the second's. */
SCENARIO(a_lock_waits_for_those_of_lock_all, ALLOCATE) {
  if (ranks < 2) return;
  Window first = open_window(1, sizeof(int)), second = open_window(1, sizeof(int));
  const int last = ranks - 1, one = 1;
  if (rank == last) hold(&first, MPI_LOCK_EXCLUSIVE, last);
  MPI_Barrier(comm);
  if (rank == 0) {
    MPI_Win_lock_all(0, first.win);
    MPI_Put(&one, 1, MPI_INT, last, at(&first, last, 0), 1, MPI_INT, first.win);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, last, 0, second.win);
    CHECK_EQUAL(add_at(&second, last, 0), 1);
    MPI_Win_unlock_all(first.win);
    MPI_Win_unlock(last, second.win);
  } else if (rank == last) {
    usleep(100000);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, last, 0, second.win);
    add_at(&second, last, 1);
    MPI_Win_unlock(last, second.win);
    MPI_Win_unlock(last, first.win);
  }
  close_window(&second);
  close_window(&first);
}

/* The writer moves a unit between two ranks, and the others must always see the same sum. */
SCENARIO(lock_all_lets_a_writer_take_two_locks, SHARED | PROMISE) {
  if (ranks < 2) return;
  Window w = open_window(1, sizeof(int));
  for (int round = 0; round < 40; round++) {
    const int first = round % 2 ? 0 : ranks - 1, second = ranks - 1 - first;
    if (rank == 0) hold(&w, MPI_LOCK_EXCLUSIVE, first);
    MPI_Barrier(comm);
    if (rank == 0) {
      add_at(&w, first, -1);
      usleep(round < 2 ? 30000 : 100);
      hold(&w, MPI_LOCK_EXCLUSIVE, second);
      add_at(&w, second, 1);
      MPI_Win_unlock(second, w.win);
      MPI_Win_unlock(first, w.win);
    } else {
      MPI_Win_lock_all(0, w.win);
      CHECK_EQUAL(add_at(&w, first, 0) + add_at(&w, second, 0), 0);
      MPI_Win_unlock_all(w.win);
    }
    MPI_Barrier(comm);
  }
  close_window(&w);
}

/* Each rank holds its own lock in one window, and wants the next rank's. With `is_open`, the last
 * rank only keeps the others waiting for longer than it takes to find a cycle. */
static void chain_locks(bool is_open) {
  Window windows[] = {open_window(1, sizeof(int)), open_window(1, sizeof(int))};
  const Window *own = &windows[rank % 2], *wanted = &windows[next % 2];
  MPI_Win_set_name(windows[0].win, "even");
  MPI_Win_set_name(windows[1].win, "odd");
  hold(own, rank == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, rank);
  MPI_Barrier(comm);
  if (is_open && next == 0) {
    usleep(2500000);
  } else {
    hold(wanted, rank == 0 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, next);
    MPI_Win_unlock(next, wanted->win);
  }
  MPI_Win_unlock(rank, own->win);
  close_window(&windows[1]);
  close_window(&windows[0]);
}

SCENARIO(a_chain_of_locks_is_no_cycle, ALLOCATE | BY_NAME) { chain_locks(true); }

static void *compute_and_unlock(void *window) {
  for (const double end = MPI_Wtime() + 11; MPI_Wtime() < end;) sched_yield();
  MPI_Win_unlock(0, ((Window *)window)->win);
  return NULL;
}

SCENARIO(a_busy_thread_may_yet_unlock, ALLOCATE | BY_NAME) {
  Window w = open_window(1, sizeof(int));
  pthread_t thread;
  const bool has_thread = rank == 0;
  hold(&w, MPI_LOCK_EXCLUSIVE, rank);
  MPI_Barrier(comm);
  if (has_thread) CHECK_EQUAL(pthread_create(&thread, NULL, compute_and_unlock, &w), 0);
  hold(&w, MPI_LOCK_EXCLUSIVE, next);
  MPI_Win_unlock(next, w.win);
  if (has_thread) pthread_join(thread, NULL);
  if (!has_thread) MPI_Win_unlock(rank, w.win);
  close_window(&w);
}

SCENARIO(a_cycle_of_locks_ends_the_job, ALLOCATE | PROMISE | BY_NAME) {
  chain_locks(false);
  FAIL("the job outlived its cycle");
}
