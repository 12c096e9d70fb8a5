#include "harness.h"

static void subtract(void *in, void *inout, int *length, MPI_Datatype *type) {
  CHECK(*type == MPI_INT);
  for (int i = 0; i < *length; ++i) ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}

static void subtract_c(void *in, void *inout, MPI_Count *length, MPI_Datatype *type) {
  subtract(in, inout, &(int){(int)*length}, type);
}

SCENARIO(user_operations_of_both_widths, ONCE) {
  MPI_Op ops[2];
  MPI_Op_create(subtract, 0, &ops[0]);
  MPI_Op_create_c(subtract_c, 1, &ops[1]);
  for (int i = 0; i < 2; ++i) {
    int values[] = {1, 2, 3}, commutes;
    MPI_Reduce_local((int[]){10, 20, 30}, values, 2, MPI_INT, ops[i]);
    CHECK(values[0] == 9 && values[1] == 18 && values[2] == 3);
    MPI_Op_commutative(ops[i], &commutes);
    CHECK_EQUAL(commutes, i);
    MPI_Op_free(&ops[i]);
    CHECK(ops[i] == MPI_OP_NULL);
  }
}

SCENARIO(each_predefined_operation, ONCE) {
  const MPI_Op ops[] = {MPI_SUM, MPI_PROD, MPI_MIN,  MPI_MAX, MPI_BAND,
                        MPI_BOR, MPI_BXOR, MPI_LAND, MPI_LOR, MPI_LXOR};
  const int expected[][2] = {{22, 5}, {120, 0}, {10, 0}, {12, 5}, {8, 0},
                             {14, 5}, {6, 5},   {1, 0},  {1, 1},  {0, 1}};
  for (int i = 0; i < LENGTH(ops); ++i) {
    int values[] = {12, 0};
    MPI_Reduce_local((int[]){10, 5}, values, 2, MPI_INT, ops[i]);
    CHECK(values[0] == expected[i][0] && values[1] == expected[i][1]);
  }
}

SCENARIO(the_padding_of_a_pair_is_kept, ONCE | PROMISE) {
  struct {
    short value;
    short padding;
    int location;
  } in = {5, 1, 9}, inout = {4, 2, 3};
  MPI_Reduce_local(&in, &inout, 1, MPI_SHORT_INT, MPI_MINLOC);
  CHECK(inout.value == 4 && inout.padding == 2 && inout.location == 3);
  MPI_Reduce_local(&in, &inout, 1, MPI_SHORT_INT, MPI_MAXLOC);
  CHECK(inout.value == 5 && inout.padding == 2 && inout.location == 9);
}

SCENARIO(bad_reductions, ONCE | PROMISE) {
  double in = 1, inout = 2;
  MPI_Op op = MPI_SUM;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Reduce_local(&in, &inout, 1, MPI_DOUBLE, MPI_BAND), MPI_ERR_OP,
              "MPI_BAND is not defined for MPI_DOUBLE");
  CHECK_ERROR(MPI_Reduce_local(&in, &inout, 1, MPI_DOUBLE, MPI_REPLACE), MPI_ERR_OP);
  CHECK_ERROR(MPI_Reduce_local(MPI_IN_PLACE, &inout, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
  CHECK_ERROR(MPI_Reduce_local(&inout, &inout, 1, MPI_DOUBLE, MPI_SUM), MPI_ERR_BUFFER);
  CHECK_ERROR(MPI_Op_free(&op), MPI_ERR_OP);
  CHECK_ERROR(MPI_Op_create(NULL, 1, &op), MPI_ERR_ARG);
  CHECK(inout == 2 && op == MPI_SUM);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
