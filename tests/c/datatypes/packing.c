#include <stddef.h>

#include "harness.h"

SCENARIO(pack_from_absolute_addresses, ONCE) {
  int number = 7, position = 0;
  double real = 2.5;
  char packed[12];
  MPI_Aint addresses[2];
  MPI_Datatype type;
  MPI_Get_address(&number, &addresses[0]);
  MPI_Get_address(&real, &addresses[1]);
  MPI_Type_create_struct(2, (int[]){1, 1}, addresses, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
  MPI_Type_commit(&type);
  MPI_Pack(MPI_BOTTOM, 1, type, packed, sizeof packed, &position, comm);
  real = number = position = 0;
  MPI_Unpack(packed, sizeof packed, &position, MPI_BOTTOM, 1, type, comm);
  CHECK(*(volatile int *)&number == 7 && *(volatile double *)&real == 2.5 && position == 12);
  MPI_Type_free(&type);
}

SCENARIO(external32_bytes, ONCE | PROMISE) {
  typedef struct {
    long whole;
    float parts[2];
    wchar_t letter;
    long double wide;
  } Record;
  const Record record = {-2, {1, -2}, 0x20ac, 1.5};
  const unsigned char expected[30] = {0xff, 0xff, 0xff, 0xfe, 0x3f, 0x80, 0,    0,   0xc0,
                                      0,    0,    0,    0x20, 0xac, 0x3f, 0xff, 0x80};
  MPI_Datatype type;
  MPI_Type_create_struct(
      4, (int[]){1, 1, 1, 1},
      (MPI_Aint[]){0, offsetof(Record, parts), offsetof(Record, letter), offsetof(Record, wide)},
      (MPI_Datatype[]){MPI_LONG, MPI_C_FLOAT_COMPLEX, MPI_WCHAR, MPI_LONG_DOUBLE}, &type);
  MPI_Type_commit(&type);
  unsigned char packed[sizeof expected];
  MPI_Aint size, position = 0;
  MPI_Pack_external_size("external32", 1, type, &size);
  CHECK_EQUAL(size, sizeof expected);
  MPI_Pack_external("external32", &record, 1, type, packed, size, &position);
  CHECK(position == size && memcmp(packed, expected, size) == 0);

  Record back = {0};
  position = 0;
  MPI_Unpack_external("EXTERNAL32", packed, size, &position, &back, 1, type);
  CHECK(back.whole == -2 && back.parts[1] == -2 && back.letter == 0x20ac && back.wide == 1.5);
  MPI_Type_free(&type);
}

SCENARIO(external32_refuses_what_it_cannot_hold, ONCE | PROMISE) {
  const long values[] = {INT32_MIN, INT32_MAX, INT32_MAX + 1L};
  char packed[12] = {0};
  MPI_Aint position = 0;
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_Pack_external("external32", values, 3, MPI_LONG, packed, 12, &position),
              MPI_ERR_CONVERSION, "does not fit");
  CHECK(position == 0 && packed[0] == 0);
  CHECK_EQUAL(MPI_Pack_external("external32", values, 2, MPI_LONG, packed, 12, &position), 0);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}

SCENARIO(bad_packing, ONCE | PROMISE) {
  int values[2] = {1, 2}, packed[2] = {0, 0}, position = 4;
  MPI_Aint size;
  MPI_Datatype type;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Type_contiguous(1, MPI_INT, &type);
  CHECK_CAUSE(MPI_Pack(values, 2, MPI_INT, packed, 8, &position, comm), MPI_ERR_TRUNCATE,
              "8 bytes from position 4, but outbuf has only 8");
  CHECK_ERROR(MPI_Unpack(packed, 7, &position, values, 1, MPI_INT, comm), MPI_ERR_TRUNCATE);
  CHECK_CAUSE(MPI_Pack(values, 1, type, packed, 8, &position, comm), MPI_ERR_TYPE, "not committed");
  CHECK_CAUSE(MPI_Pack(NULL, 1, MPI_INT, packed, 8, &position, comm), MPI_ERR_BUFFER, "inbuf");
  CHECK_CAUSE(MPI_Pack_external_size("native", 1, MPI_INT, &size), MPI_ERR_UNSUPPORTED_DATAREP,
              "'native'");
  CHECK(position == 4 && packed[1] == 0 && values[0] == 1);
  CHECK_EQUAL(MPI_Pack(NULL, 0, MPI_INT, NULL, 4, &position, comm), MPI_SUCCESS);
  MPI_Type_free(&type);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
}
