/* With these hints, an adapter that has atomics applies the accumulates on 64-bit integers. They
 * must stay atomic and in order from every host, even if the program does not keep to the hints. */
#include "window.h"

enum { SUM, MOST, SWAPPED, LAST, REAL, VECTOR, WORDS = VECTOR + 6, ROUNDS = 6 };

static void update_all(const Window *w, int64_t round, MPI_Datatype spaced) {
  const MPI_Datatype word = MPI_INT64_T;
  const int64_t one = 1, own = round * ranks + rank, ones[] = {1, 1, 1};
  const double half = 0.5;
  int64_t first, second, olds[5] = {-1, -1, -1, -1, -1};
  MPI_Request request;
  MPI_Fetch_and_op(&one, &first, word, 0, at(w, 0, SUM), MPI_SUM, w->win);
  MPI_Accumulate(&one, 1, word, 0, at(w, 0, SUM), 1, word, MPI_SUM, w->win);
  MPI_Rget_accumulate(NULL, 0, word, &second, 1, word, 0, at(w, 0, SUM), 1, word, MPI_NO_OP, w->win,
                      &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Accumulate(&own, 1, word, 0, at(w, 0, MOST), 1, word, MPI_MAX, w->win);
  MPI_Accumulate(&own, 1, word, next, at(w, next, LAST), 1, word, MPI_REPLACE, w->win);
  MPI_Accumulate(&half, 1, MPI_DOUBLE, 0, at(w, 0, REAL), 1, MPI_DOUBLE, MPI_SUM, w->win);
  MPI_Get_accumulate(ones, 3, word, olds, 1, spaced, 0, at(w, 0, VECTOR), 1, spaced, MPI_SUM,
                     w->win);
  MPI_Win_flush_all(w->win);
  CHECK(second >= first + 2);
  CHECK(olds[0] >= round && olds[4] >= round && olds[1] == -1);

  for (int64_t expected = -1, seen = 0; seen != expected;) {
    const int64_t wanted = (expected = seen) + 1;
    MPI_Compare_and_swap(&wanted, &expected, &seen, word, 0, at(w, 0, SWAPPED), w->win);
    MPI_Win_flush(0, w->win);
  }
}

SCENARIO(hinted_atomics_agree, ALLOCATE | HEAP | DYNAMIC) {
  MPI_Info info;
  MPI_Datatype spaced;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_accumulate_granularity", "8");
  MPI_Type_vector(3, 1, 2, MPI_INT64_T, &spaced);
  MPI_Type_commit(&spaced);
  Window w = open_window_with_info(WORDS, sizeof(int64_t), info);
  const int64_t *words = w.base;
  MPI_Win_lock_all(0, w.win);
  for (int round = 0; round < ROUNDS; round++) update_all(&w, round, spaced);
  settle(&w);
  CHECK_EQUAL(words[LAST], (ROUNDS - 1) * ranks + previous);
  if (rank == 0) {
    CHECK_EQUAL(words[SUM], 2 * ROUNDS * ranks);
    CHECK_EQUAL(words[MOST], ROUNDS * ranks - 1);
    CHECK_EQUAL(words[SWAPPED], ROUNDS * ranks);
    CHECK_EQUAL(((const double *)w.base)[REAL], 0.5 * ROUNDS * ranks);
    for (int i = 0; i < 6; i++) CHECK_EQUAL(words[VECTOR + i], i % 2 ? 0 : ROUNDS * ranks);
  }
  MPI_Win_unlock_all(w.win);
  close_window(&w);
  MPI_Type_free(&spaced);
  MPI_Info_free(&info);
}
