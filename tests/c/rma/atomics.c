/* The accumulate family: results, atomicity and order. */
#include "window.h"

SCENARIO(accumulate_operations, EVERY_FLAVOR) {
  const struct {
    MPI_Op op;
    int result; /* Of applying 10 to 12. */
  } cases[] = {{MPI_SUM, 22}, {MPI_PROD, 120}, {MPI_MAX, 12},    {MPI_MIN, 10},
               {MPI_LAND, 1}, {MPI_LOR, 1},    {MPI_LXOR, 0},    {MPI_BAND, 8},
               {MPI_BOR, 14}, {MPI_BXOR, 6},   {MPI_REPLACE, 10}};
  Window w = open_window(LENGTH(cases), sizeof(int));
  int *mine = w.base;
  const int operand = 10;
  for (int i = 0; i < LENGTH(cases); i++) mine[i] = 12;
  MPI_Win_fence(0, w.win);
  for (int i = 0; i < LENGTH(cases); i++) {
    MPI_Accumulate(&operand, 1, MPI_INT, next, at(&w, next, i), 1, MPI_INT, cases[i].op, w.win);
  }
  MPI_Win_fence(0, w.win);
  for (int i = 0; i < LENGTH(cases); i++) CHECK_EQUAL(mine[i], cases[i].result);
  close_window(&w);
}

/* Each call returns what the one before it left. MPI_NO_OP ignores its origin. */
SCENARIO(get_accumulate_chain, EVERY_FLAVOR) {
  Window w = open_window(2, sizeof(double));
  const MPI_Aint place = at(&w, next, 0);
  const double first[2] = {1.5, -2}, second[2] = {4, 8};
  double seen[3][2];
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win);
  MPI_Get_accumulate(first, 2, MPI_DOUBLE, seen[0], 2, MPI_DOUBLE, next, place, 2, MPI_DOUBLE,
                     MPI_REPLACE, w.win);
  MPI_Get_accumulate(second, 2, MPI_DOUBLE, seen[1], 2, MPI_DOUBLE, next, place, 2, MPI_DOUBLE,
                     MPI_PROD, w.win);
  MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, seen[2], 2, MPI_DOUBLE, next, place, 2, MPI_DOUBLE,
                     MPI_NO_OP, w.win);
  MPI_Win_unlock(next, w.win);
  for (int i = 0; i < 2; i++) {
    CHECK_EQUAL(seen[0][i], 0);
    CHECK_EQUAL(seen[1][i], first[i]);
    CHECK_EQUAL(seen[2][i], first[i] * second[i]);
  }
  close_window(&w);
}

/* The owner of the counter and the others never draw the same ticket. */
SCENARIO(fetch_and_op_tickets, EVERY_FLAVOR) {
  enum { DRAWS = 50 };
  Window w = open_window(1, sizeof(int64_t));
  const int64_t one = 1;
  int drawn[DRAWS * ranks];
  memset(drawn, 0, sizeof drawn);
  MPI_Win_lock_all(0, w.win);
  for (int i = 0; i < DRAWS; i++) {
    int64_t ticket;
    MPI_Fetch_and_op(&one, &ticket, MPI_INT64_T, 0, at(&w, 0, 0), MPI_SUM, w.win);
    MPI_Win_flush(0, w.win);
    CHECK(ticket >= 0 && ticket < DRAWS * ranks);
    drawn[ticket]++;
  }
  MPI_Win_unlock_all(w.win);
  MPI_Allreduce(MPI_IN_PLACE, drawn, DRAWS * ranks, MPI_INT, MPI_SUM, comm);
  for (int i = 0; i < DRAWS * ranks; i++) CHECK_EQUAL(drawn[i], 1);
  close_window(&w);
}

/* All ranks race for each slot. One wins it, and the others see the winner. */
SCENARIO(compare_and_swap_election, EVERY_FLAVOR) {
  enum { SLOTS = 20 };
  Window w = open_window(SLOTS, sizeof(int));
  const int vacant = 0, me = rank + 1;
  int seen[SLOTS], winners[SLOTS];
  MPI_Win_lock_all(0, w.win);
  for (int i = 0; i < SLOTS; i++) {
    MPI_Compare_and_swap(&me, &vacant, &seen[i], MPI_INT, 0, at(&w, 0, i), w.win);
  }
  settle(&w);
  MPI_Get(winners, SLOTS, MPI_INT, 0, at(&w, 0, 0), SLOTS, MPI_INT, w.win);
  MPI_Win_unlock_all(w.win);
  for (int i = 0; i < SLOTS; i++) {
    CHECK(winners[i] >= 1 && winners[i] <= ranks);
    CHECK_EQUAL(seen[i], winners[i] == me ? vacant : winners[i]);
  }
  close_window(&w);
}

/* Long and short accumulates from one origin, with no flush between them, apply in order. */
SCENARIO(accumulate_ordering, EVERY_FLAVOR) {
  enum { COUNT = 20000, ROUNDS = 5 };
  Window w = open_window(COUNT, sizeof(int));
  const MPI_Aint last = at(&w, next, COUNT - 1);
  const int three = 3;
  int *sevens = malloc(COUNT * sizeof(int)), seen[ROUNDS];
  for (int i = 0; i < COUNT; i++) sevens[i] = 7;
  MPI_Win_lock(MPI_LOCK_SHARED, next, 0, w.win);
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Accumulate(sevens, COUNT, MPI_INT, next, at(&w, next, 0), COUNT, MPI_INT, MPI_REPLACE,
                   w.win);
    MPI_Accumulate(&three, 1, MPI_INT, next, last, 1, MPI_INT, MPI_PROD, w.win);
    MPI_Fetch_and_op(&three, &seen[round], MPI_INT, next, last, MPI_SUM, w.win);
  }
  MPI_Win_unlock(next, w.win);
  MPI_Barrier(comm);
  for (int round = 0; round < ROUNDS; round++) CHECK_EQUAL(seen[round], 21);
  CHECK_EQUAL(((int *)w.base)[COUNT - 1], 24);
  close_window(&w);
  free(sevens);
}

/* A tie goes to the lower index. */
SCENARIO(minloc_maxloc, EVERY_FLAVOR) {
  Window w = open_window(4, sizeof(int));
  const int *mine = w.base;
  const int high[2] = {5 + rank / 2, rank}, low[2] = {-5 - rank / 2, rank};
  MPI_Win_fence(0, w.win);
  MPI_Accumulate(high, 1, MPI_2INT, 0, at(&w, 0, 0), 1, MPI_2INT, MPI_MAXLOC, w.win);
  MPI_Accumulate(low, 1, MPI_2INT, 0, at(&w, 0, 2), 1, MPI_2INT, MPI_MINLOC, w.win);
  MPI_Win_fence(0, w.win);
  if (rank == 0) {
    const int top = (ranks - 1) / 2;
    CHECK(mine[0] == 5 + top && mine[1] == 2 * top);
    CHECK(mine[2] == -5 - top && mine[3] == 2 * top);
  }
  close_window(&w);
}
