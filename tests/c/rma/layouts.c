/* Operations through derived datatypes. */
#include "window.h"

enum { SIDE = 40 };

static MPI_Datatype column_type(void) {
  MPI_Datatype column;
  MPI_Type_vector(SIDE, 1, SIDE, MPI_DOUBLE, &column);
  MPI_Type_commit(&column);
  return column;
}

/* A row goes into a column, and comes back into another column. */
SCENARIO(strided_transfers, EVERY_FLAVOR) {
  Window w = open_window(SIDE * SIDE, sizeof(double));
  const double *mine = w.base;
  double row[SIDE], copy[SIDE * SIDE] = {0};
  MPI_Datatype column = column_type();
  for (int i = 0; i < SIDE; i++) row[i] = 100 * rank + i + 1;
  MPI_Win_fence(0, w.win);
  MPI_Put(row, SIDE, MPI_DOUBLE, next, at(&w, next, SIDE - 1), 1, column, w.win);
  MPI_Win_fence(0, w.win);
  MPI_Get(&copy[2], 1, column, next, at(&w, next, SIDE - 1), 1, column, w.win);
  MPI_Type_free(&column); /* The pending get keeps what it needs. */
  MPI_Win_fence(0, w.win);
  for (int i = 0; i < SIDE * SIDE; i++) {
    CHECK_EQUAL(mine[i], i % SIDE == SIDE - 1 ? 100 * previous + i / SIDE + 1 : 0);
    CHECK_EQUAL(copy[i], i % SIDE == 2 ? row[i / SIDE] : 0);
  }
  close_window(&w);
}

SCENARIO(subarray_patch, EVERY_FLAVOR) {
  enum { ROWS = 5, COLUMNS = 7, TOP = 3, LEFT = 11 };
  Window w = open_window(SIDE * SIDE, sizeof(int));
  const int *mine = w.base;
  int patch[ROWS * COLUMNS];
  MPI_Datatype type;
  MPI_Type_create_subarray(2, (int[]){SIDE, SIDE}, (int[]){ROWS, COLUMNS}, (int[]){TOP, LEFT},
                           MPI_ORDER_C, MPI_INT, &type);
  MPI_Type_commit(&type);
  for (int i = 0; i < LENGTH(patch); i++) patch[i] = 100 * rank + i + 1;
  MPI_Win_fence(0, w.win);
  MPI_Put(patch, LENGTH(patch), MPI_INT, next, at(&w, next, 0), 1, type, w.win);
  MPI_Win_fence(0, w.win);
  for (int i = 0; i < SIDE * SIDE; i++) {
    const int y = i / SIDE - TOP, x = i % SIDE - LEFT;
    const bool inside = y >= 0 && y < ROWS && x >= 0 && x < COLUMNS;
    CHECK_EQUAL(mine[i], inside ? 100 * previous + y * COLUMNS + x + 1 : 0);
  }
  MPI_Type_free(&type);
  close_window(&w);
}

/* Two blocks with a gap between them, on both sides. */
SCENARIO(request_put_with_gap, EVERY_FLAVOR) {
  Window w = open_window(8, sizeof(int));
  const int data[8] = {1, 2, 3, 4, 5, 6, 7, 8}, expected[8] = {1, 2, 0, 0, 0, 6, 7, 8};
  MPI_Datatype blocks;
  MPI_Request request;
  MPI_Type_indexed(2, (int[]){2, 3}, (int[]){0, 5}, MPI_INT, &blocks);
  MPI_Type_commit(&blocks);
  MPI_Win_lock_all(0, w.win);
  MPI_Rput(data, 1, blocks, next, at(&w, next, 0), 1, blocks, w.win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  settle(&w);
  CHECK(memcmp(w.base, expected, sizeof expected) == 0);
  MPI_Win_unlock_all(w.win);
  MPI_Type_free(&blocks);
  close_window(&w);
}

/* Every rank adds to the same column of rank 0, and then reads it atomically. */
SCENARIO(strided_accumulate, EVERY_FLAVOR) {
  Window w = open_window(SIDE * SIDE, sizeof(double));
  const double *mine = w.base;
  double row[SIDE], sums[SIDE];
  MPI_Datatype column = column_type();
  for (int i = 0; i < SIDE; i++) row[i] = i + 0.5;
  MPI_Win_lock_all(0, w.win);
  for (int round = 0; round < 10; round++) {
    MPI_Accumulate(row, SIDE, MPI_DOUBLE, 0, at(&w, 0, 4), 1, column, MPI_SUM, w.win);
  }
  settle(&w);
  MPI_Get_accumulate(row, SIDE, MPI_DOUBLE, sums, SIDE, MPI_DOUBLE, 0, at(&w, 0, 4), 1, column,
                     MPI_NO_OP, w.win);
  MPI_Win_unlock_all(w.win);
  for (int i = 0; i < SIDE; i++) CHECK_EQUAL(sums[i], 10 * ranks * row[i]);
  for (int i = 0; i < SIDE * SIDE; i++) {
    CHECK_EQUAL(mine[i], rank == 0 && i % SIDE == 4 ? sums[i / SIDE] : 0);
  }
  MPI_Type_free(&column);
  close_window(&w);
}
