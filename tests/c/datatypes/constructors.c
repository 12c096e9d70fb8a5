#include <limits.h>

#include "harness.h"

/* Checks a type of ints: which it selects from an array, and its bounds in ints. Frees it. */
static void check_selects(MPI_Datatype type, const int *expected, int count, int lb, int extent) {
  int array[100], packed[100], position = 0;
  for (int i = 0; i < LENGTH(array); ++i) array[i] = i - 20;
  MPI_Type_commit(&type);
  MPI_Pack(array + 20, 1, type, packed, sizeof packed, &position, comm);
  CHECK_EQUAL(position, count * sizeof(int));
  for (int i = 0; i < count; ++i) CHECK_EQUAL(packed[i], expected[i]);
  MPI_Aint actual_lb, actual_extent;
  MPI_Type_get_extent(type, &actual_lb, &actual_extent);
  CHECK_EQUAL(actual_lb, lb * 4);
  CHECK_EQUAL(actual_extent, extent * 4);
  MPI_Type_free(&type);
  CHECK(type == MPI_DATATYPE_NULL);
}

SCENARIO(vectors_and_lists, ONCE) {
  MPI_Datatype type;
  MPI_Type_contiguous(3, MPI_INT, &type);
  check_selects(type, (int[]){0, 1, 2}, 3, 0, 3);
  MPI_Type_vector(2, 2, -5, MPI_INT, &type);
  check_selects(type, (int[]){0, 1, -5, -4}, 4, -5, 7);
  MPI_Type_create_hvector_c(2, 1, 12, MPI_INT, &type);
  check_selects(type, (int[]){0, 3}, 2, 0, 4);
  MPI_Type_indexed(3, (int[]){1, 0, 2}, (int[]){7, 50, 2}, MPI_INT, &type);
  check_selects(type, (int[]){7, 2, 3}, 3, 2, 6);
  MPI_Type_create_hindexed(2, (int[]){1, 2}, (MPI_Aint[]){-4, 8}, MPI_INT, &type);
  check_selects(type, (int[]){-1, 2, 3}, 3, -1, 5);
  MPI_Type_create_indexed_block(2, 2, (int[]){4, 0}, MPI_INT, &type);
  check_selects(type, (int[]){4, 5, 0, 1}, 4, 0, 6);
  MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){4, 12}, MPI_INT, &type);
  check_selects(type, (int[]){1, 3}, 2, 1, 3);
  MPI_Type_create_struct(0, NULL, NULL, NULL, &type);
  check_selects(type, NULL, 0, 0, 0);
}

SCENARIO(parts_of_arrays, ONCE) {
  MPI_Datatype type;
  const int sizes[] = {4, 5}, subsizes[] = {2, 2}, starts[] = {1, 2};
  MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_C, MPI_INT, &type);
  check_selects(type, (int[]){7, 8, 12, 13}, 4, 0, 20);
  MPI_Type_create_subarray(2, sizes, subsizes, starts, MPI_ORDER_FORTRAN, MPI_INT, &type);
  check_selects(type, (int[]){9, 10, 13, 14}, 4, 0, 20);

  const int ways[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
  const int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2}, grid[] = {2, 2};
  MPI_Type_create_darray(4, 2, 2, sizes, ways, blocks, grid, MPI_ORDER_C, MPI_INT, &type);
  check_selects(type, (int[]){10, 11, 14, 15, 16, 19}, 6, 0, 20);
  MPI_Type_create_darray(4, 1, 2, sizes, ways, blocks, grid, MPI_ORDER_FORTRAN, MPI_INT, &type);
  check_selects(type, (int[]){8, 9, 12, 13}, 4, 0, 20);
}

SCENARIO(structs_are_padded_unless_resized, ONCE) {
  MPI_Datatype type, tight, outer;
  MPI_Aint lb, extent;
  MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                         (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &type);
  MPI_Type_get_extent(type, &lb, &extent);
  CHECK_EQUAL(extent, 16);
  MPI_Type_get_true_extent(type, &lb, &extent);
  CHECK_EQUAL(extent, 9);
  MPI_Type_create_resized(type, 0, 9, &tight);
  MPI_Type_create_struct(1, (int[]){3}, (MPI_Aint[]){0}, &tight, &outer);
  MPI_Type_get_extent(outer, &lb, &extent);
  CHECK_EQUAL(extent, 27);
  MPI_Type_free(&type);
  MPI_Type_free(&tight);
  MPI_Type_free(&outer);
}

SCENARIO(contents_outlive_their_handles, ONCE) {
  MPI_Datatype inner, outer, part;
  MPI_Type_create_hvector(2, 3, 40, MPI_INT, &inner);
  MPI_Type_indexed_c(1, (MPI_Count[]){5}, (MPI_Count[]){6}, inner, &outer);
  MPI_Type_free(&inner);

  MPI_Count integers, addresses, counts, types, values[3];
  int combiner, numbers[2];
  MPI_Aint stride;
  MPI_Type_get_envelope_c(outer, &integers, &addresses, &counts, &types, &combiner);
  CHECK(combiner == MPI_COMBINER_INDEXED && integers == 0 && counts == 3 && types == 1);
  MPI_Type_get_contents_c(outer, 0, 0, 3, 1, NULL, NULL, values, &inner);
  CHECK(values[0] == 1 && values[1] == 5 && values[2] == 6);
  MPI_Type_free(&outer);

  MPI_Type_get_contents(inner, 2, 1, 1, numbers, &stride, &part);
  CHECK(numbers[0] == 2 && numbers[1] == 3 && stride == 40 && part == MPI_INT);
  check_selects(inner, (int[]){0, 1, 2, 10, 11, 12}, 6, 0, 13);
}

SCENARIO(sizes_past_32_bits, ONCE) {
  MPI_Datatype type;
  MPI_Count size;
  int narrow;
  MPI_Type_vector_c(1LL << 40, 3, 4, MPI_DOUBLE, &type);
  MPI_Type_size_c(type, &size);
  CHECK_EQUAL(size, 24LL << 40);
  MPI_Type_size(type, &narrow);
  CHECK_EQUAL(narrow, MPI_UNDEFINED);
  MPI_Type_free(&type);
}

SCENARIO(a_very_long_chain_of_types, ONCE | PROMISE) {
  MPI_Datatype type, longer;
  MPI_Type_vector(2, 1, 3, MPI_INT, &type);
  for (int level = 0; level < 100000; ++level) {
    MPI_Type_contiguous(1, type, &longer);
    MPI_Type_free(&type);
    type = longer;
  }
  check_selects(type, (int[]){0, 3}, 2, 0, 4);
}

SCENARIO(bad_constructions, ONCE | PROMISE) {
  MPI_Datatype type = MPI_INT;
  int number;
  const int two[] = {2}, three[] = {3}, way[] = {MPI_DISTRIBUTE_BLOCK};
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Type_free(&type), MPI_ERR_TYPE, "MPI_INT is predefined");
  CHECK_CAUSE(MPI_Type_contiguous_c(LLONG_MAX, MPI_INT, &type), MPI_ERR_COUNT, "64 bits");
  CHECK_CAUSE(MPI_Type_indexed(1, (int[]){-1}, two, MPI_INT, &type), MPI_ERR_ARG, "[0] is -1");
  CHECK_CAUSE(
      MPI_Type_create_struct(1, two, (MPI_Aint[]){0}, (MPI_Datatype[]){MPI_DATATYPE_NULL}, &type),
      MPI_ERR_TYPE, "array_of_types[0]");
  CHECK_CAUSE(MPI_Type_create_subarray(1, three, two, two, MPI_ORDER_C, MPI_INT, &type),
              MPI_ERR_ARG, "2 elements from index 2 do not fit in a size of 3");
  CHECK_CAUSE(MPI_Type_create_darray(3, 0, 1, three, way, two, two, MPI_ORDER_C, MPI_INT, &type),
              MPI_ERR_ARG, "a grid of 2 processes");
  CHECK_CAUSE(
      MPI_Type_create_darray(2, 0, 1, (int[]){5}, way, two, two, MPI_ORDER_C, MPI_INT, &type),
      MPI_ERR_ARG, "too small a block");
  CHECK_ERROR(MPI_Type_get_contents(MPI_INT, 0, 0, 0, NULL, NULL, NULL), MPI_ERR_TYPE);
  CHECK(type == MPI_INT);

  MPI_Type_contiguous_c(2, MPI_INT, &type);
  CHECK_CAUSE(MPI_Type_get_envelope(type, &number, &number, &number, &number), MPI_ERR_TYPE,
              "large-count");
  CHECK_CAUSE(MPI_Type_get_contents_c(type, 0, 0, 0, 0, NULL, NULL, NULL, NULL), MPI_ERR_ARG,
              "max_large_counts is 0, but the datatype has 1");
  MPI_Type_free(&type);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
