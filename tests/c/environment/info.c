#include "harness.h"

static bool has_value(MPI_Info info, const char *key, const char *expected) {
  char value[MPI_MAX_INFO_VAL + 1];
  int length = sizeof value, flag;
  MPI_Info_get_string(info, key, &length, value, &flag);
  return flag && strcmp(value, expected) == 0;
}

SCENARIO(info_keeps_order_and_copies_apart, ONCE) {
  MPI_Info info, copy;
  char key[MPI_MAX_INFO_KEY];
  int keys;
  MPI_Info_create(&info);
  MPI_Info_set(info, "b", "1");
  MPI_Info_set(info, "a", "2");
  MPI_Info_set(info, "b", "3");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(info, "b");
  MPI_Info_get_nkeys(info, &keys);
  CHECK_EQUAL(keys, 1);
  MPI_Info_get_nthkey(copy, 0, key);
  CHECK(strcmp(key, "b") == 0 && has_value(copy, "b", "3"));
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
}

SCENARIO(info_values_are_cut_to_the_buffer, ONCE) {
  MPI_Info info;
  char value[8] = "#######";
  int length = 0, flag;
  MPI_Info_create(&info);
  MPI_Info_set(info, "key", "value");
  MPI_Info_get_string(info, "key", &length, NULL, &flag);
  CHECK_EQUAL(length, 6);
  length = 3;
  MPI_Info_get_string(info, "key", &length, value, &flag);
  CHECK(length == 6 && memcmp(value, "va\0#", 4) == 0);
  MPI_Info_get(info, "key", 3, value, &flag);
  CHECK(memcmp(value, "val\0#", 5) == 0);
  MPI_Info_free(&info);
}

SCENARIO(info_refuses_what_is_past_its_limits, ONCE | PROMISE) {
  MPI_Info info, environment = MPI_INFO_ENV;
  char text[MPI_MAX_INFO_VAL + 2] = {0};
  memset(text, 'x', sizeof text - 1);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Info_create(&info);
  CHECK_CAUSE(MPI_Info_set(info, text, "v"), MPI_ERR_INFO_KEY, "1025 characters");
  CHECK_CAUSE(MPI_Info_set(info, "k", text), MPI_ERR_INFO_VALUE, "1025 characters");
  CHECK_CAUSE(MPI_Info_delete(info, "k"), MPI_ERR_INFO_NOKEY, "'k'");
  CHECK_CAUSE(MPI_Info_get_nthkey(info, 0, text), MPI_ERR_ARG, "has 0 keys");
  CHECK_ERROR(MPI_Info_free(&environment), MPI_ERR_INFO);
  MPI_Info_free(&info);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

SCENARIO(the_environment_describes_the_job, ONCE | PROMISE) {
  char size[16];
  MPI_Info info;
  snprintf(size, sizeof size, "%d", ranks);
  CHECK(has_value(MPI_INFO_ENV, "maxprocs", size));
  CHECK(has_value(MPI_INFO_ENV, "thread_level", "MPI_THREAD_MULTIPLE"));
  MPI_Info_create_env(3, (char *[]){"program", "a", "b"}, &info);
  CHECK(has_value(info, "command", "program") && has_value(info, "argv", "a b"));
  MPI_Info_free(&info);
}

SCENARIO(the_abi_describes_itself, ONCE | PROMISE) {
  MPI_Info info;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Abi_get_info(&info);
  CHECK(has_value(info, "mpi_aint_size", "8"));
  MPI_Info_free(&info);
  MPI_Abi_get_fortran_info(&info);
  CHECK(has_value(info, "mpi_integer_size", "4"));
  MPI_Info_set(info, "mpi_integer_size", "8");
  CHECK_CAUSE(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "fixed at 4");
  int minus_one = -1, one = 1, zero = 0;
  CHECK_CAUSE(MPI_Abi_set_fortran_booleans(4, &minus_one, &zero), MPI_ERR_ABI, "fixed at 1");
  CHECK_ERROR(MPI_Abi_set_fortran_booleans(4, &one, &zero), MPI_SUCCESS);
  CHECK_CAUSE(MPI_Abi_set_fortran_booleans(4, &one, &zero), MPI_ERR_ABI, "already set");
  MPI_Info_free(&info);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
