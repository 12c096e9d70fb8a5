/* external32, and representations that the program registers. */
#include "files.h"

static MPI_Aint extent_in(MPI_File file, MPI_Datatype type) {
  MPI_Aint extent;
  MPI_File_get_type_extent(file, type, &extent);
  return extent;
}

static MPI_Aint extent_then_free(MPI_File file, MPI_Datatype *type) {
  const MPI_Aint extent = extent_in(file, *type);
  MPI_Type_free(type);
  return extent;
}

/* A long has 4 bytes there. Distances in elements shrink with it, and those in bytes stay. */
SCENARIO(external32_scales_portable_types, ONCE | PROMISE) {
  MPI_File file = open_scratch(NULL);
  MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "EXTERNAL32", MPI_INFO_NULL);
  CHECK(extent_in(file, MPI_LONG) == 4 && extent_in(file, MPI_DOUBLE_INT) == 12);
  CHECK_EQUAL(extent_in(file, MPI_2INT), 8);
  MPI_Datatype t;
  const int two[] = {1, 2}, apart[] = {0, 5};
  const MPI_Aint bytes[] = {0, 40};
#define CHECK_EXTENT(making, extent) (making, CHECK_EQUAL(extent_then_free(file, &t), extent))
  CHECK_EXTENT(MPI_Type_dup(MPI_LONG, &t), 4);
  CHECK_EXTENT(MPI_Type_contiguous(3, MPI_LONG, &t), 12);
  CHECK_EXTENT(MPI_Type_vector(2, 2, 5, MPI_LONG, &t), 28);
  CHECK_EXTENT(MPI_Type_vector_c(2, 2, 5, MPI_LONG, &t), 28);
  CHECK_EXTENT(MPI_Type_create_hvector(2, 2, 40, MPI_LONG, &t), 48);
  CHECK_EXTENT(MPI_Type_indexed(2, two, apart, MPI_LONG, &t), 28);
  CHECK_EXTENT(MPI_Type_create_hindexed(2, two, bytes, MPI_LONG, &t), 48);
  CHECK_EXTENT(MPI_Type_create_indexed_block(2, 3, apart, MPI_LONG, &t), 32);
  CHECK_EXTENT(MPI_Type_create_hindexed_block(2, 3, bytes, MPI_LONG, &t), 52);
  CHECK_EXTENT(MPI_Type_create_struct(2, two, bytes, (MPI_Datatype[]){MPI_LONG, MPI_CHAR}, &t), 42);
  CHECK_EXTENT(MPI_Type_create_resized(MPI_LONG, 0, 24, &t), 24);
  CHECK_EXTENT(MPI_Type_create_subarray(2, (int[]){3, 9}, two, apart, MPI_ORDER_C, MPI_LONG, &t),
               108);
  CHECK_EXTENT(MPI_Type_create_darray(2, 1, 1, (int[]){10}, (int[]){MPI_DISTRIBUTE_CYCLIC}, two,
                                      (int[]){2}, MPI_ORDER_C, MPI_LONG, &t),
               40);
#undef CHECK_EXTENT

  MPI_Type_vector(2, 1, ranks, MPI_LONG, &t);
  MPI_Type_commit(&t);
  MPI_File_set_view(file, 4L * rank, MPI_LONG, t, "external32", MPI_INFO_NULL);
  MPI_Type_free(&t);
  long values[2] = {0x01020300 + rank, -2};
  MPI_Status status;
  MPI_File_write_all(file, values, 2, MPI_LONG, &status);
  CHECK(count_in(&status, MPI_LONG) == 2 && position_in(file) == 2);
  unsigned char *stored = malloc(8L * ranks);
  CHECK_EQUAL(read_scratch(stored, 8L * ranks), 8 * ranks);
  CHECK(memcmp(stored + 4L * rank, (unsigned char[]){1, 2, 3, rank}, 4) == 0);
  CHECK(memcmp(stored + 4L * (ranks + rank), "\xff\xff\xff\xfe", 4) == 0);
  free(stored);
  MPI_File_read_at_all(file, 1, values, 1, MPI_LONG, &status);
  CHECK_EQUAL(values[0], -2);

  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  values[0] = rank == 0 ? 1L << 40 : 0;
  CHECK_ERROR(MPI_File_write_at_all(file, 0, values, 1, MPI_LONG, &status), MPI_ERR_CONVERSION);
  close_scratch(&file);
}

/* More than one batch, whose end falls inside an instance, and only on some ranks. */
SCENARIO(external32_converts_a_long_mixture, ONCE | PROMISE) {
  typedef struct {
    double real;
    int index;
  } Pair;
  const int count = rank == 0 ? 800000 : 1000;
  MPI_File file = open_scratch("romio_cb_read=enable romio_cb_write=enable");
  MPI_File_set_view(file, 0, MPI_DOUBLE_INT, MPI_DOUBLE_INT, "external32", MPI_INFO_NULL);
  Pair *pairs = malloc(count * sizeof(Pair));
  for (int i = 0; i < count; i++) pairs[i] = (Pair){i + 0.5, rank - i};
  const MPI_Offset position = 1000L * (ranks - 1 - rank);
  MPI_File_write_at_all(file, position, pairs, count, MPI_DOUBLE_INT, MPI_STATUS_IGNORE);
  CHECK_EQUAL(read_scratch(NULL, 0), 12 * (800000 + 1000L * (ranks - 1)));
  memset(pairs, 0, count * sizeof(Pair));
  MPI_File_read_at_all(file, position, pairs, count, MPI_DOUBLE_INT, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; i++) CHECK(pairs[i].real == i + 0.5 && pairs[i].index == rank - i);
  free(pairs);
  close_scratch(&file);
}

enum { DIGITS = 12 };

static int extent_of_text(MPI_Datatype type, MPI_Aint *extent, void *state) {
  (void)state;
  *extent = DIGITS;
  return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int write_text(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                      void *calls) {
  int size;
  MPI_Type_size(type, &size);
  CHECK(size % sizeof(int) == 0);
  ++*(int *)calls;
  for (long i = 0; i < count; i++) {
    const int value = ((int *)user)[position + i];
    if (value < 0) return MPI_ERR_OTHER;
    snprintf((char *)stored + i * DIGITS, DIGITS, "%0*d", DIGITS - 1, value);
  }
  return MPI_SUCCESS;
}

static int read_text(void *user, MPI_Datatype type, int count, void *stored, MPI_Offset position,
                     void *calls) {
  (void)type;
  ++*(int *)calls;
  for (long i = 0; i < count; i++) ((int *)user)[position + i] = atoi((char *)stored + i * DIGITS);
  return MPI_SUCCESS;
}

SCENARIO(a_registered_representation_converts_in_batches, ONCE | PROMISE) {
  static int calls;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
  CHECK_EQUAL(MPI_Register_datarep("text", read_text, write_text, extent_of_text, &calls), 0);
  CHECK_ERROR(MPI_Register_datarep("text", read_text, write_text, extent_of_text, NULL),
              MPI_ERR_DUP_DATAREP);
  CHECK_ERROR(MPI_Register_datarep("native", read_text, write_text, extent_of_text, NULL),
              MPI_ERR_DUP_DATAREP);
  MPI_File file = open_scratch(NULL);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "text", MPI_INFO_NULL);
  CHECK_EQUAL(extent_in(file, MPI_INT), DIGITS);

  const int count = rank == ranks - 1 ? 800000 : 2;
  int *data = malloc(count * sizeof(int));
  for (int i = 0; i < count; i++) data[i] = 2 * rank + i;
  MPI_Datatype two;
  MPI_Request request;
  MPI_Type_contiguous(2, MPI_INT, &two);
  MPI_Type_commit(&two);
  MPI_File_iwrite_at_all(file, 2L * rank, data, count / 2, two, &request);
  MPI_Type_free(&two);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK_EQUAL(calls, count > 2 ? 2 : 1);
  char stored[2 * DIGITS];
  read_scratch(stored, sizeof stored);
  CHECK(strcmp(stored + DIGITS, "00000000001") == 0);
  memset(data, 0, count * sizeof(int));
  MPI_File_read_at(file, 2L * rank, data, count, MPI_INT, MPI_STATUS_IGNORE);
  for (int i = 0; i < count; i++) CHECK(data[i] == 2 * rank + i);
  free(data);

  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_File_write(file, (int[]){-1}, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_CONVERSION,
              "'text'");
  CHECK_CAUSE(MPI_File_write(file, (double[]){1}, 1, MPI_DOUBLE, MPI_STATUS_IGNORE),
              MPI_ERR_CONVERSION, "MPI_DOUBLE");
  close_scratch(&file);
}

static int extent_in_memory(MPI_Datatype type, MPI_Aint *extent, void *state) {
  (void)state;
  MPI_Aint lower_bound;
  return MPI_Type_get_extent(type, &lower_bound, extent);
}

SCENARIO(a_null_conversion_keeps_the_bytes, ONCE | PROMISE) {
  MPI_Register_datarep_c("plain", MPI_CONVERSION_FN_NULL_C, MPI_CONVERSION_FN_NULL_C,
                         extent_in_memory, NULL);
  MPI_File file = open_scratch(NULL);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "plain", MPI_INFO_NULL);
  MPI_File_write_ordered(file, (int[]){rank + 5}, 1, MPI_INT, MPI_STATUS_IGNORE);
  int first, own;
  read_scratch(&first, sizeof first);
  MPI_File_read_at(file, rank, &own, 1, MPI_INT, MPI_STATUS_IGNORE);
  CHECK(first == 5 && own == rank + 5);
  close_scratch(&file);
}
