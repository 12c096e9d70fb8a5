/* Puts and gets of contiguous data. */
#include "window.h"

SCENARIO(put_get_fence, EVERY_FLAVOR) {
  Window w = open_window(ranks, sizeof(int));
  const int *mine = w.base;
  int sent[ranks], fetched[ranks];
  MPI_Win_fence(MPI_MODE_NOPRECEDE, w.win);
  for (int target = 0; target < ranks; target++) {
    sent[target] = 100 * rank + target + 1;
    MPI_Put(&sent[target], 1, MPI_INT, target, at(&w, target, rank), 1, MPI_INT, w.win);
  }
  MPI_Win_fence(MPI_MODE_NOSTORE | MPI_MODE_NOPUT, w.win);
  for (int i = 0; i < ranks; i++) CHECK_EQUAL(mine[i], 100 * i + rank + 1);
  MPI_Get(fetched, ranks, MPI_INT, next, at(&w, next, 0), ranks, MPI_INT, w.win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
  for (int i = 0; i < ranks; i++) CHECK_EQUAL(fetched[i], 100 * i + next + 1);
  close_window(&w);
}

/* Sizes on both sides of a word, a cache line, a page and a message, at an odd offset. */
SCENARIO(put_get_sizes, EVERY_FLAVOR) {
  static const int sizes[] = {1, 3, 8, 17, 64, 1000, 4097, 70001, 1100003};
  enum { OFFSET = 5, ROOM = 1100016 };
  Window w = open_window(ROOM, 1);
  const unsigned char *mine = w.base;
  unsigned char *sent = malloc(ROOM), *fetched = malloc(ROOM), *expected = malloc(ROOM);
  MPI_Win_lock_all(0, w.win);
  for (int s = 0; s < LENGTH(sizes); s++) {
    const int size = sizes[s];
    for (int i = 0; i < size; i++) {
      sent[i] = 1 + (i + s + rank) % 251;
      expected[i] = 1 + (i + s + previous) % 251;
    }
    MPI_Put(sent, size, MPI_BYTE, next, at(&w, next, OFFSET), size, MPI_BYTE, w.win);
    settle(&w);
    CHECK(memcmp(mine + OFFSET, expected, size) == 0);
    CHECK(mine[OFFSET - 1] == 0 && mine[OFFSET + size] == 0);
    fetched[size] = 0;
    MPI_Get(fetched, size, MPI_BYTE, next, at(&w, next, OFFSET), size, MPI_BYTE, w.win);
    settle(&w);
    CHECK(memcmp(fetched, sent, size) == 0 && fetched[size] == 0);
  }
  MPI_Win_unlock_all(w.win);
  close_window(&w);
  free(sent);
  free(fetched);
  free(expected);
}

/* A displacement counts the target's unit, not the origin's. */
SCENARIO(displacement_units, FIXED) {
  Window w = open_window(4, (rank + 1) * (int)sizeof(int));
  const int *mine = w.base;
  const int value = 7 + rank;
  MPI_Win_fence(0, w.win);
  MPI_Put(&value, 1, MPI_INT, next, 3, 1, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  for (int i = 0; i < 4 * (rank + 1); i++) {
    CHECK_EQUAL(mine[i], i == 3 * (rank + 1) ? 7 + previous : 0);
  }
  close_window(&w);
}

/* Four bytes on rank 0, and nothing on the others. */
SCENARIO(tiny_window, EVERY_FLAVOR) {
  Window w = open_window(rank == 0 ? 1 : 0, sizeof(int));
  const int share = rank + 1;
  int total = 0;
  MPI_Win_fence(0, w.win);
  MPI_Accumulate(&share, 1, MPI_INT, 0, at(&w, 0, 0), 1, MPI_INT, MPI_SUM, w.win);
  MPI_Win_fence(0, w.win);
  MPI_Get(&total, 1, MPI_INT, 0, at(&w, 0, 0), 1, MPI_INT, w.win);
  MPI_Win_fence(0, w.win);
  CHECK_EQUAL(total, ranks * (ranks + 1) / 2);
  close_window(&w);
}

/* They take null buffers and types that do not match. */
SCENARIO(zero_size_transfers, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  const MPI_Aint place = at(&w, next, 0);
  MPI_Request request;
  MPI_Win_lock_all(0, w.win);
  MPI_Put(NULL, 0, MPI_INT, next, place, 0, MPI_DOUBLE, w.win);
  MPI_Get(NULL, 0, MPI_DOUBLE, next, place, 0, MPI_INT, w.win);
  MPI_Accumulate(NULL, 0, MPI_INT, next, place, 0, MPI_DOUBLE, MPI_SUM, w.win);
  MPI_Get_accumulate(NULL, 0, MPI_INT, NULL, 0, MPI_INT, next, place, 0, MPI_INT, MPI_SUM, w.win);
  MPI_Rput(NULL, 0, MPI_INT, next, place, 0, MPI_INT, w.win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(request == MPI_REQUEST_NULL);
  settle(&w);
  CHECK_EQUAL(*(int *)w.base, 0);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

SCENARIO(proc_null_target, EVERY_FLAVOR) {
  Window w = open_window(1, sizeof(int));
  const int value = 5, none = MPI_PROC_NULL;
  int result = -1;
  MPI_Request request;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, none, 0, w.win);
  MPI_Put(&value, 1, MPI_INT, none, 0, 1, MPI_INT, w.win);
  MPI_Get(&result, 1, MPI_INT, none, 0, 1, MPI_INT, w.win);
  MPI_Accumulate(&value, 1, MPI_INT, none, 0, 1, MPI_INT, MPI_SUM, w.win);
  MPI_Fetch_and_op(&value, &result, MPI_INT, none, 0, MPI_SUM, w.win);
  MPI_Compare_and_swap(&value, &value, &result, MPI_INT, none, 0, w.win);
  MPI_Rget(&result, 1, MPI_INT, none, 0, 1, MPI_INT, w.win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Win_flush(none, w.win);
  MPI_Win_unlock(none, w.win);
  MPI_Barrier(comm);
  CHECK_EQUAL(result, -1);
  CHECK_EQUAL(*(int *)w.base, 0);
  close_window(&w);
}

/* A finished request frees the origin's buffer, or has filled the result's. */
SCENARIO(request_operations, EVERY_FLAVOR) {
  enum { COUNT = 3000 };
  Window w = open_window(COUNT, sizeof(int));
  const MPI_Aint place = at(&w, next, 0);
  int data[COUNT], result[COUNT], done = 0;
  MPI_Request request;
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win);
  for (int i = 0; i < COUNT; i++) data[i] = i + rank;
  MPI_Rput(data, COUNT, MPI_INT, next, place, COUNT, MPI_INT, w.win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < COUNT; i++) data[i] = 10;
  MPI_Win_flush(next, w.win);
  MPI_Raccumulate(data, COUNT, MPI_INT, next, place, COUNT, MPI_INT, MPI_SUM, w.win, &request);
  while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  for (int i = 0; i < COUNT; i++) data[i] = 200;
  MPI_Rget_accumulate(data, COUNT, MPI_INT, result, COUNT, MPI_INT, next, place, COUNT, MPI_INT,
                      MPI_SUM, w.win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < COUNT; i++) CHECK_EQUAL(result[i], i + rank + 10);
  MPI_Win_flush(next, w.win);
  MPI_Rget(result, COUNT, MPI_INT, next, place, COUNT, MPI_INT, w.win, &request);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
  for (int i = 0; i < COUNT; i++) CHECK_EQUAL(result[i], i + rank + 210);
  MPI_Win_unlock(next, w.win);
  close_window(&w);
}

/* The requests are waited on after their epochs have closed. */
SCENARIO(requests_in_fence, EVERY_FLAVOR | PROMISE) {
  Window w = open_window(1, sizeof(int));
  const int value = 40 + rank;
  int result = 0;
  MPI_Request requests[2];
  MPI_Win_fence(0, w.win);
  MPI_Rput(&value, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win, &requests[0]);
  MPI_Win_fence(0, w.win);
  MPI_Rget(&result, 1, MPI_INT, next, at(&w, next, 0), 1, MPI_INT, w.win, &requests[1]);
  MPI_Win_fence(0, w.win);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  CHECK_EQUAL(result, value);
  CHECK_EQUAL(*(int *)w.base, 40 + previous);
  close_window(&w);
}
