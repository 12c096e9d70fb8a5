#include "harness.h"

#define NAMED(type, size) \
  { type, #type, size }

SCENARIO(every_named_type, ONCE | PROMISE) {
  const struct {
    MPI_Datatype type;
    const char *name;
    int size;
  } rows[] = {NAMED(MPI_AINT, sizeof(MPI_Aint)),
              NAMED(MPI_COUNT, sizeof(MPI_Count)),
              NAMED(MPI_OFFSET, sizeof(MPI_Offset)),
              NAMED(MPI_PACKED, 1),
              NAMED(MPI_SHORT, sizeof(short)),
              NAMED(MPI_INT, sizeof(int)),
              NAMED(MPI_LONG, sizeof(long)),
              NAMED(MPI_LONG_LONG_INT, sizeof(long long)),
              NAMED(MPI_UNSIGNED_SHORT, sizeof(unsigned short)),
              NAMED(MPI_UNSIGNED, sizeof(unsigned)),
              NAMED(MPI_UNSIGNED_LONG, sizeof(unsigned long)),
              NAMED(MPI_UNSIGNED_LONG_LONG, sizeof(unsigned long long)),
              NAMED(MPI_FLOAT, sizeof(float)),
              NAMED(MPI_C_COMPLEX, 8),
              NAMED(MPI_DOUBLE, sizeof(double)),
              NAMED(MPI_C_DOUBLE_COMPLEX, 16),
              NAMED(MPI_LONG_DOUBLE, sizeof(long double)),
              NAMED(MPI_C_LONG_DOUBLE_COMPLEX, 32),
              NAMED(MPI_C_BOOL, sizeof(bool)),
              NAMED(MPI_WCHAR, sizeof(wchar_t)),
              NAMED(MPI_INT8_T, sizeof(int8_t)),
              NAMED(MPI_UINT8_T, sizeof(uint8_t)),
              NAMED(MPI_CHAR, sizeof(char)),
              NAMED(MPI_SIGNED_CHAR, sizeof(signed char)),
              NAMED(MPI_UNSIGNED_CHAR, sizeof(unsigned char)),
              NAMED(MPI_BYTE, 1),
              NAMED(MPI_INT16_T, sizeof(int16_t)),
              NAMED(MPI_UINT16_T, sizeof(uint16_t)),
              NAMED(MPI_INT32_T, sizeof(int32_t)),
              NAMED(MPI_UINT32_T, sizeof(uint32_t)),
              NAMED(MPI_INT64_T, sizeof(int64_t)),
              NAMED(MPI_UINT64_T, sizeof(uint64_t)),
              NAMED(MPI_LOGICAL, 4),
              NAMED(MPI_INTEGER, 4),
              NAMED(MPI_REAL, 4),
              NAMED(MPI_COMPLEX, 8),
              NAMED(MPI_DOUBLE_PRECISION, 8),
              NAMED(MPI_CHARACTER, 1),
              NAMED(MPI_CXX_FLOAT_COMPLEX, 8),
              NAMED(MPI_CXX_DOUBLE_COMPLEX, 16),
              NAMED(MPI_CXX_LONG_DOUBLE_COMPLEX, 32),
              NAMED(MPI_CXX_BOOL, 1),
              NAMED(MPI_DOUBLE_COMPLEX, 16),
              NAMED(MPI_LOGICAL1, 1),
              NAMED(MPI_LOGICAL2, 2),
              NAMED(MPI_LOGICAL4, 4),
              NAMED(MPI_LOGICAL8, 8),
              NAMED(MPI_LOGICAL16, 16),
              NAMED(MPI_INTEGER1, 1),
              NAMED(MPI_INTEGER2, 2),
              NAMED(MPI_INTEGER4, 4),
              NAMED(MPI_INTEGER8, 8),
              NAMED(MPI_INTEGER16, 16),
              NAMED(MPI_REAL2, 2),
              NAMED(MPI_REAL4, 4),
              NAMED(MPI_REAL8, 8),
              NAMED(MPI_REAL16, 16),
              NAMED(MPI_COMPLEX4, 4),
              NAMED(MPI_COMPLEX8, 8),
              NAMED(MPI_COMPLEX16, 16),
              NAMED(MPI_COMPLEX32, 32),
              NAMED(MPI_FLOAT_INT, 8),
              NAMED(MPI_DOUBLE_INT, 12),
              NAMED(MPI_LONG_INT, 12),
              NAMED(MPI_2INT, 8),
              NAMED(MPI_SHORT_INT, 6),
              NAMED(MPI_LONG_DOUBLE_INT, 20),
              NAMED(MPI_2REAL, 8),
              NAMED(MPI_2DOUBLE_PRECISION, 16),
              NAMED(MPI_2INTEGER, 8)};
  for (int i = 0; i < LENGTH(rows); ++i) {
    char name[MPI_MAX_OBJECT_NAME];
    int length, size;
    MPI_Type_get_name(rows[i].type, name, &length);
    MPI_Type_size(rows[i].type, &size);
    if (strcmp(name, rows[i].name) != 0 || size != rows[i].size) {
      FAIL("%s is called %s, and has %d bytes", rows[i].name, name, size);
    }
  }
}

SCENARIO(types_found_by_their_properties, ONCE | PROMISE) {
  MPI_Datatype type, again;
  int size, arguments[2];
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &type);
  MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
  MPI_Type_size(type, &size);
  MPI_Type_get_contents(type, 2, 0, 0, arguments, NULL, NULL);
  CHECK(type == again && size == 8 && arguments[0] == 7 && arguments[1] == MPI_UNDEFINED);
  MPI_Type_create_f90_complex(6, 37, &type);
  MPI_Type_size(type, &size);
  CHECK_EQUAL(size, 8);
  MPI_Type_create_f90_integer(10, &type);
  MPI_Type_size(type, &size);
  CHECK_EQUAL(size, 8);

  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE);
  CHECK_CAUSE(MPI_Type_create_f90_real(34, 1, &type), MPI_ERR_ARG, "33 digits");
  CHECK_CAUSE(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG, "of 3 bytes");

  MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
  CHECK(type == MPI_COMPLEX16);
  MPI_Type_get_value_index(MPI_SHORT, MPI_INT, &type);
  CHECK(type == MPI_SHORT_INT);
  MPI_Type_get_value_index(MPI_INT, MPI_FLOAT, &type);
  CHECK(type == MPI_DATATYPE_NULL);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

SCENARIO(counts_of_a_partial_message, ONCE) {
  MPI_Status status;
  int count;
  MPI_Status_set_elements(&status, MPI_BYTE, 20);
  MPI_Get_count(&status, MPI_DOUBLE_INT, &count);
  CHECK_EQUAL(count, MPI_UNDEFINED);
  MPI_Get_elements(&status, MPI_DOUBLE_INT, &count);
  CHECK_EQUAL(count, 3);
  MPI_Get_count(&status, MPI_INT, &count);
  CHECK_EQUAL(count, 5);
}
