/* Transfers that also add to a counter at their target. */
#include "window.h"

/* Weak, so that the program still loads on another MPI, which has none of these. */
#pragma weak MPIX_Put_notify
#pragma weak MPIX_Get_notify
#pragma weak MPIX_Accumulate_notify
#pragma weak MPIX_Get_accumulate_notify
#pragma weak MPIX_Rput_notify
#pragma weak MPIX_Rget_notify
#pragma weak MPIX_Raccumulate_notify
#pragma weak MPIX_Rget_accumulate_notify
#pragma weak MPIX_Win_set_num_notify
#pragma weak MPIX_Win_get_num_notify
#pragma weak MPIX_Win_get_notify_value
#pragma weak MPIX_Win_reset_notify_value
#pragma weak MPIX_Win_wait_notify_value

static MPI_Count value_of(const Window *w, int counter) {
  MPI_Count value = -1;
  MPIX_Win_get_notify_value(w->win, counter, &value);
  return value;
}

static MPI_Count take(const Window *w, int counter) {
  MPI_Count value = -1;
  MPIX_Win_reset_notify_value(w->win, counter, &value);
  return value;
}

static MPI_Count wait_for(const Window *w, int counter, MPI_Count threshold) {
  MPI_Count value = -1;
  MPIX_Win_wait_notify_value(w->win, counter, threshold, &value);
  CHECK(value >= threshold);
  return value;
}

/* Puts to the start of the target's memory. */
static int put_ints(const Window *w, int count, int target, int counter) {
  static const int data[] = {5, 6};
  const MPI_Aint place = target == MPI_PROC_NULL ? 0 : at(w, target, 0);
  return MPIX_Put_notify(data, count, MPI_INT, target, place, count, MPI_INT, counter, w->win);
}

/* Each form has an element and a counter of its own. */
SCENARIO(notified_forms, EVERY_FLAVOR | PROMISE) {
  enum { FORMS = 8 };
  Window w = open_window(FORMS, sizeof(int));
  int *mine = w.base, seen[4] = {0};
  const int sent = rank + 1;
  MPI_Datatype t = MPI_INT;
  MPI_Request requests[4];
  for (int i = 0; i < FORMS; i++) mine[i] = 100 + i;
  MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, FORMS);
  MPI_Win_lock_all(0, w.win);
  settle(&w);
  MPIX_Put_notify(&sent, 1, t, next, at(&w, next, 0), 1, t, 0, w.win);
  MPIX_Get_notify(&seen[0], 1, t, next, at(&w, next, 1), 1, t, 1, w.win);
  MPIX_Accumulate_notify(&sent, 1, t, next, at(&w, next, 2), 1, t, MPI_SUM, 2, w.win);
  MPIX_Get_accumulate_notify(&sent, 1, t, &seen[1], 1, t, next, at(&w, next, 3), 1, t, MPI_SUM, 3,
                             w.win);
  MPIX_Rput_notify(&sent, 1, t, next, at(&w, next, 4), 1, t, 4, w.win, &requests[0]);
  MPIX_Rget_notify(&seen[2], 1, t, next, at(&w, next, 5), 1, t, 5, w.win, &requests[1]);
  MPIX_Raccumulate_notify(&sent, 1, t, next, at(&w, next, 6), 1, t, MPI_SUM, 6, w.win,
                          &requests[2]);
  MPIX_Rget_accumulate_notify(&sent, 1, t, &seen[3], 1, t, next, at(&w, next, 7), 1, t, MPI_SUM, 7,
                              w.win, &requests[3]);
  for (int i = 0; i < FORMS; i++) {
    const bool is_put = i % 4 == 0, is_get = i % 4 == 1;
    CHECK_EQUAL(wait_for(&w, i, 1), 1);
    CHECK_EQUAL(mine[i], (is_put ? 0 : 100 + i) + (is_get ? 0 : previous + 1));
    mine[i] = -1; /* The count says that whatever was to be fetched has been. */
  }
  MPI_Waitall(LENGTH(requests), requests, MPI_STATUSES_IGNORE);
  CHECK(seen[2] == 105 && seen[3] == 107);
  settle(&w);
  CHECK(seen[0] == 101 && seen[1] == 103);
  for (int i = 0; i < FORMS; i++) CHECK_EQUAL(value_of(&w, i), 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

SCENARIO(notified_counters, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(1, sizeof(int));
  int counters = -1;
  MPIX_Win_get_num_notify(w.win, next, &counters);
  CHECK_EQUAL(counters, 0);
  MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, rank + 2);
  for (int target = 0; target < ranks; target++) {
    MPIX_Win_get_num_notify(w.win, target, &counters);
    CHECK_EQUAL(counters, target + 2);
  }

  /* Every rank counts on the last counter of every rank, with transfers of no bytes. */
  const int last = rank + 1;
  for (int target = 0; target < ranks; target++) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, target, 0, w.win);
    for (int i = 0; i < 3; i++) put_ints(&w, 0, target, target + 1);
    MPI_Win_unlock(target, w.win);
  }
  MPI_Barrier(comm);
  CHECK_EQUAL(value_of(&w, 0), 0);
  CHECK_EQUAL(value_of(&w, last), 3 * ranks);
  CHECK_EQUAL(wait_for(&w, last, 1), 3 * ranks);
  CHECK_EQUAL(take(&w, last), 3 * ranks);
  CHECK_EQUAL(wait_for(&w, last, 0), 0);
  MPI_Barrier(comm);

  MPI_Win_lock_all(0, w.win);
  put_ints(&w, 1, next, 0);
  MPI_Win_unlock_all(w.win);
  CHECK_EQUAL(wait_for(&w, 0, 1), 1);
  MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 1);
  CHECK_EQUAL(value_of(&w, 0), 0);
  close_window(&w);
}

/* Nothing is flushed, so the count alone promises the data. Resets race with arrivals. */
SCENARIO(notified_visibility, EVERY_FLAVOR | PROMISE) {
  enum { ROUNDS = 300, SMALL = 97, LARGE = 20000, PERIOD = 50 };
  int starts[ROUNDS + 1] = {0};
  for (int i = 0; i < ROUNDS; i++) {
    starts[i + 1] = starts[i] + (i % PERIOD == 7 ? LARGE : 1 + i % SMALL);
  }
  Window w = open_window(starts[ROUNDS], sizeof(int));
  const int *mine = w.base;
  int *sent = malloc(starts[ROUNDS] * sizeof(int)), checked = 0;
  for (int i = 0; i < starts[ROUNDS]; i++) sent[i] = i + rank + 1;
  MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 1);
  MPI_Win_lock_all(0, w.win);
  MPI_Count arrived = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const int *data = &sent[starts[round]], length = starts[round + 1] - starts[round];
    const MPI_Aint place = at(&w, next, starts[round]);
    if (round % 3 == 0) {
      MPIX_Accumulate_notify(data, length, MPI_INT, next, place, length, MPI_INT, MPI_SUM, 0,
                             w.win);
    } else {
      MPIX_Put_notify(data, length, MPI_INT, next, place, length, MPI_INT, 0, w.win);
    }
    if (round % PERIOD == PERIOD - 1) wait_for(&w, 0, round + 1 - arrived);
    arrived += take(&w, 0);
    CHECK(arrived <= ROUNDS);
    /* Newest first, since that is what would be missing. */
    for (int i = starts[arrived] - 1; i >= checked; i--) CHECK_EQUAL(mine[i], i + previous + 1);
    checked = starts[arrived];
  }
  CHECK_EQUAL(arrived, ROUNDS);
  MPI_Win_unlock_all(w.win);
  free(sent);
  close_window(&w);
}

SCENARIO(notified_errors, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(1, sizeof(int));
  MPI_Count value;
  int counters;
  MPI_Win_set_errhandler(w.win, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPIX_Win_get_notify_value(w.win, 0, &value), MPI_ERR_ARG, "has 0 counter");
  CHECK_EQUAL(MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 2), MPI_SUCCESS);
  /* One rank's bad number fails the call on all, and the old counters stay. */
  CHECK_ERROR(MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, rank == 0 ? -1 : 5), MPI_ERR_ARG);
  CHECK_CAUSE(MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, (1 << 20) + 1), MPI_ERR_ARG, "1048576");
  CHECK_ERROR(MPIX_Win_get_num_notify(w.win, ranks, &counters), MPI_ERR_RANK);
  CHECK_CAUSE(MPIX_Win_get_notify_value(w.win, 2, &value), MPI_ERR_ARG, "has 2 counter");
  CHECK_ERROR(MPIX_Win_reset_notify_value(w.win, -1, &value), MPI_ERR_ARG);
  CHECK_ERROR(MPIX_Win_wait_notify_value(w.win, 2, 1, &value), MPI_ERR_ARG);

  CHECK_ERROR(put_ints(&w, 1, next, 0), MPI_ERR_RMA_SYNC);
  MPI_Win_fence(0, w.win);
  CHECK_CAUSE(put_ints(&w, 1, next, 0), MPI_ERR_RMA_SYNC, "needs a lock");
  MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);

  MPI_Win_lock_all(0, w.win);
  CHECK_CAUSE(put_ints(&w, 1, next, 2), MPI_ERR_ARG, "index 2");
  CHECK_ERROR(put_ints(&w, 1, next, -1), MPI_ERR_ARG);
  CHECK_EQUAL(put_ints(&w, 1, MPI_PROC_NULL, 0), MPI_SUCCESS);
  /* In a dynamic window, it may be the flush that finds a bad range. */
  const int code = put_ints(&w, 2, next, 0);
  CHECK_ERROR(code == MPI_SUCCESS ? MPI_Win_flush(next, w.win) : code, MPI_ERR_RMA_RANGE);
  settle(&w);
  CHECK_EQUAL(*(int *)w.base, 0);
  CHECK_EQUAL(value_of(&w, 0), 0);
  CHECK_EQUAL(value_of(&w, 1), 0);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}
