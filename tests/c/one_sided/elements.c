/* The accumulate family on every kind of predefined type. */
#include <complex.h>

#include "window.h"

/* Applies `operand` to `initial` on the next rank, by fetch-and-op and as one of a vector. */
static void apply(const Window *w, MPI_Datatype type, size_t size, MPI_Op op, const void *initial,
                  const void *operand, void *fetched, void *scalar, void *of_vector) {
  enum { COUNT = 37 };
  _Alignas(16) char initials[COUNT * 32], operands[COUNT * 32];
  const MPI_Aint first = at(w, next, 0);
  for (int i = 0; i < COUNT; i++) {
    memcpy(initials + i * size, initial, size);
    memcpy(operands + i * size, operand, size);
  }
  MPI_Put(initials, COUNT, type, next, first, COUNT, type, w->win);
  MPI_Win_flush(next, w->win);
  MPI_Fetch_and_op(operand, fetched, type, next, first, op, w->win);
  MPI_Accumulate(operands, COUNT - 1, type, next, at(w, next, size), COUNT - 1, type, op, w->win);
  MPI_Win_flush(next, w->win);
  MPI_Get(scalar, 1, type, next, first, 1, type, w->win);
  MPI_Get(of_vector, 1, type, next, at(w, next, (COUNT - 1) * size), 1, type, w->win);
  MPI_Win_flush(next, w->win);
}

#define CHECK_OP(T, type, op, initial, operand, expected)                            \
  do {                                                                               \
    T before = initial, given = operand, seen[3];                                    \
    apply(&w, type, sizeof(T), op, &before, &given, &seen[0], &seen[1], &seen[2]);   \
    if (seen[0] != before || seen[1] != (T)(expected) || seen[2] != (T)(expected)) { \
      FAIL("%s is wrong on %s", #op, #T);                                            \
    }                                                                                \
  } while (0)

/* For an unsigned type, -3 is the greater. */
#define CHECK_NUMBER(T, type)                              \
  CHECK_OP(T, type, MPI_SUM, 12, -3, 9);                   \
  CHECK_OP(T, type, MPI_PROD, 12, -3, -36);                \
  CHECK_OP(T, type, MPI_MAX, 12, -3, (T)-3 < 1 ? 12 : -3); \
  CHECK_OP(T, type, MPI_MIN, 12, -3, (T)-3 < 1 ? -3 : 12); \
  CHECK_OP(T, type, MPI_REPLACE, 12, -3, -3)

#define CHECK_INTEGER(T, type)            \
  CHECK_NUMBER(T, type);                  \
  CHECK_OP(T, type, MPI_BAND, 12, 10, 8); \
  CHECK_OP(T, type, MPI_BOR, 12, 10, 14); \
  CHECK_OP(T, type, MPI_BXOR, 12, 10, 6); \
  check_compare_and_swap(&w, type, sizeof(T))

#define CHECK_LOGICAL(T, type)          \
  CHECK_OP(T, type, MPI_LAND, 4, 2, 1); \
  CHECK_OP(T, type, MPI_LOR, 0, 2, 1);  \
  CHECK_OP(T, type, MPI_LXOR, 4, 2, 0)

#define CHECK_C_INTEGER(T, type) \
  CHECK_INTEGER(T, type);        \
  CHECK_LOGICAL(T, type)

/* Every byte of the element is compared, and none beside it changes. */
static void check_compare_and_swap(const Window *w, MPI_Datatype type, size_t size) {
  _Alignas(8) char initial[16] = "abcdefghijklmno", near_miss[16] = "abcdefghijklmno";
  _Alignas(8) char swapped[16] = "ABCDEFGHIJKLMNO", seen[2][8], after[16];
  const MPI_Aint place = at(w, next, 0);
  near_miss[size - 1] = '?';
  MPI_Put(initial, 16, MPI_BYTE, next, place, 16, MPI_BYTE, w->win);
  MPI_Win_flush(next, w->win);
  MPI_Compare_and_swap(swapped, near_miss, seen[0], type, next, place, w->win);
  MPI_Compare_and_swap(swapped, initial, seen[1], type, next, place, w->win);
  MPI_Win_flush(next, w->win);
  MPI_Get(after, 16, MPI_BYTE, next, place, 16, MPI_BYTE, w->win);
  MPI_Win_flush(next, w->win);
  CHECK(memcmp(seen[0], initial, size) == 0 && memcmp(seen[1], initial, size) == 0);
  CHECK(memcmp(after, swapped, size) == 0 && memcmp(after + size, initial + size, 16 - size) == 0);
}

static Window open_locked(void) {
  Window w = open_window(16384, 1);
  MPI_Win_lock_all(0, w.win);
  return w;
}

static void unlock_and_close(Window *w) {
  MPI_Win_unlock_all(w->win);
  close_window(w);
}

SCENARIO(integer_types, ALLOCATE | HEAP) {
  Window w = open_locked();
  CHECK_C_INTEGER(signed char, MPI_SIGNED_CHAR);
  CHECK_C_INTEGER(unsigned char, MPI_UNSIGNED_CHAR);
  CHECK_C_INTEGER(short, MPI_SHORT);
  CHECK_C_INTEGER(unsigned short, MPI_UNSIGNED_SHORT);
  CHECK_C_INTEGER(int, MPI_INT);
  CHECK_C_INTEGER(unsigned, MPI_UNSIGNED);
  CHECK_C_INTEGER(long, MPI_LONG);
  CHECK_C_INTEGER(unsigned long, MPI_UNSIGNED_LONG);
  CHECK_C_INTEGER(long long, MPI_LONG_LONG);
  CHECK_C_INTEGER(unsigned long long, MPI_UNSIGNED_LONG_LONG);
  CHECK_C_INTEGER(int8_t, MPI_INT8_T);
  CHECK_C_INTEGER(uint8_t, MPI_UINT8_T);
  CHECK_C_INTEGER(int16_t, MPI_INT16_T);
  CHECK_C_INTEGER(uint16_t, MPI_UINT16_T);
  CHECK_C_INTEGER(int32_t, MPI_INT32_T);
  CHECK_C_INTEGER(uint32_t, MPI_UINT32_T);
  CHECK_C_INTEGER(int64_t, MPI_INT64_T);
  CHECK_C_INTEGER(uint64_t, MPI_UINT64_T);
  CHECK_INTEGER(MPI_Aint, MPI_AINT);
  CHECK_INTEGER(MPI_Count, MPI_COUNT);
  CHECK_INTEGER(MPI_Offset, MPI_OFFSET);
  CHECK_LOGICAL(bool, MPI_C_BOOL);
  unlock_and_close(&w);
}

SCENARIO(floating_types, ALLOCATE | HEAP) {
  Window w = open_locked();
  CHECK_NUMBER(float, MPI_FLOAT);
  CHECK_NUMBER(double, MPI_DOUBLE);
  CHECK_NUMBER(long double, MPI_LONG_DOUBLE);
  CHECK_OP(float complex, MPI_C_FLOAT_COMPLEX, MPI_SUM, 1 + 2 * I, 3 + I, 4 + 3 * I);
  CHECK_OP(float complex, MPI_C_FLOAT_COMPLEX, MPI_PROD, 1 + 2 * I, 3 + I, 1 + 7 * I);
  CHECK_OP(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, 1 + 2 * I, 3 + I, 1 + 7 * I);
  CHECK_OP(long double complex, MPI_C_LONG_DOUBLE_COMPLEX, MPI_PROD, 1 + 2 * I, 3 + I, 1 + 7 * I);
  unlock_and_close(&w);
}

SCENARIO(sum_of_chars_and_bytes, ALLOCATE | HEAP | PROMISE) {
  Window w = open_locked();
  CHECK_OP(char, MPI_CHAR, MPI_SUM, 12, 30, 42);
  CHECK_OP(unsigned char, MPI_BYTE, MPI_SUM, 200, 100, 44);
  check_compare_and_swap(&w, MPI_BYTE, 1);
  unlock_and_close(&w);
}

/* Writers keep value and index equal, so a torn pair shows. MPI_NO_OP is an atomic read. */
#define CHECK_PAIR(T, type)                                                 \
  do {                                                                      \
    struct {                                                                \
      T value;                                                              \
      int index;                                                            \
    } pair, seen;                                                           \
    for (int round = 0; round < 30; round++) {                              \
      pair.value = pair.index = round * ranks + rank;                       \
      MPI_Accumulate(&pair, 1, type, 0, place, 1, type, MPI_MAXLOC, w.win); \
      MPI_Fetch_and_op(NULL, &seen, type, 0, place, MPI_NO_OP, w.win);      \
      MPI_Win_flush(0, w.win);                                              \
      CHECK(seen.value == seen.index && seen.index >= pair.index);          \
    }                                                                       \
    place += 32;                                                            \
  } while (0)

SCENARIO(pair_types_are_atomic, EVERY_FLAVOR) {
  Window w = open_locked();
  MPI_Aint place = at(&w, 0, 8192);
  CHECK_PAIR(short, MPI_SHORT_INT);
  CHECK_PAIR(int, MPI_2INT);
  CHECK_PAIR(long, MPI_LONG_INT);
  CHECK_PAIR(float, MPI_FLOAT_INT);
  CHECK_PAIR(double, MPI_DOUBLE_INT);
  CHECK_PAIR(long double, MPI_LONG_DOUBLE_INT);
  unlock_and_close(&w);
}

/* Scalar, vector and strided sums, local and remote, over pages that may differ in route. */
SCENARIO(scalar_and_vector_sums_exclude, EVERY_FLAVOR) {
  enum { COUNT = 6000, ROUNDS = 150, STEP = COUNT / 6 };
  Window w = open_window(COUNT, sizeof(int64_t));
  int64_t *ones = malloc(COUNT * sizeof *ones), ignored[COUNT / STEP];
  MPI_Datatype strided;
  MPI_Type_vector(COUNT / STEP, 1, STEP, MPI_INT64_T, &strided);
  MPI_Type_commit(&strided);
  for (int i = 0; i < COUNT; i++) ones[i] = 1;
  MPI_Win_lock_all(0, w.win);
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Accumulate(ones, COUNT, MPI_INT64_T, 0, at(&w, 0, 0), COUNT, MPI_INT64_T, MPI_SUM, w.win);
    MPI_Accumulate(ones, COUNT / STEP, MPI_INT64_T, 0, at(&w, 0, 0), 1, strided, MPI_SUM, w.win);
    for (int i = 0; i < COUNT; i += STEP) {
      MPI_Fetch_and_op(ones, &ignored[i / STEP], MPI_INT64_T, 0, at(&w, 0, i), MPI_SUM, w.win);
    }
    MPI_Win_flush_local(0, w.win);
  }
  settle(&w);
  for (int i = 0; i < COUNT && rank == 0; i++) {
    CHECK_EQUAL(((int64_t *)w.base)[i], (i % STEP ? 1 : 3) * ROUNDS * ranks);
  }
  MPI_Type_free(&strided);
  unlock_and_close(&w);
  free(ones);
}

/* The element lies across a page boundary, wherever the window starts. */
SCENARIO(misaligned_sums, EVERY_FLAVOR | PROMISE) {
  enum { ROUNDS = 200 };
  Window w = open_locked();
  const uint64_t step = 0x0001000100010001;
  uint64_t total;
  int offset = 8192 - (int)((uintptr_t)w.base % 4096) - 3;
  MPI_Bcast(&offset, 1, MPI_INT, 0, comm);
  for (int round = 0; round < ROUNDS; round++) {
    MPI_Accumulate(&step, 1, MPI_UINT64_T, 0, at(&w, 0, offset), 1, MPI_UINT64_T, MPI_SUM, w.win);
  }
  settle(&w);
  memcpy(&total, (char *)w.base + offset, sizeof total);
  CHECK(total == (rank == 0 ? step * ROUNDS * ranks : 0));
  unlock_and_close(&w);
}
