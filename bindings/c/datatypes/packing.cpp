#include "api/datatypes.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "datatype/external32.hpp"
#include "datatype/transfer.hpp"

namespace transom::shim {
namespace {

/// Checks that a packed buffer has `bytes` more at the position, moves the position past them, and
/// gives their address.
std::byte *take(const void *buffer, MPI_Count size, IntegersOut position, MPI_Count bytes,
                const char *parameter) {
  const MPI_Count start = position.get();
  require_non_negative(start, "position", ErrorClass::argument);
  if (size < 0) fail(ErrorClass::count, "the size of ", parameter, " is negative: ", size);
  if (bytes == 0) return nullptr;
  if (buffer == nullptr) fail(ErrorClass::buffer, parameter, " is a null pointer");
  if (bytes > size - start) {
    fail(ErrorClass::truncate, "the data takes ", bytes, " bytes from position ", start, ", but ",
         parameter, " has only ", size, " bytes");
  }
  position.set(start + bytes);
  return static_cast<std::byte *>(const_cast<void *>(buffer)) + start;
}

MPI_Count external_bytes(const char *datarep, MPI_Count count, const DatatypeObject &datatype) {
  // Fortran pads its strings, and people write this one in capitals too.
  if (normalised(datarep) != "external32") {
    fail(ErrorClass::unsupported_datarep, "datarep is '", datarep,
         "', but the only representation is 'external32'");
  }
  return datatype::checked_product(count, datatype::external_size(datatype.type()));
}

}  // namespace

void pack(const void *inbuf, MPI_Count incount, DatatypeObject &datatype, void *outbuf,
          MPI_Count outsize, IntegersOut position, CommObject &) {
  const datatype::Buffer from = checked_buffer(inbuf, incount, datatype, "inbuf");
  datatype::pack(from, 0, take(outbuf, outsize, position, from.bytes(), "outbuf"), from.bytes());
}

void unpack(const void *inbuf, MPI_Count insize, IntegersOut position, void *outbuf,
            MPI_Count outcount, DatatypeObject &datatype, CommObject &) {
  const datatype::Buffer to = checked_buffer(outbuf, outcount, datatype, "outbuf");
  datatype::unpack(to, 0, take(inbuf, insize, position, to.bytes(), "inbuf"), to.bytes());
}

void pack_size(MPI_Count incount, DatatypeObject &datatype, CommObject &, IntegersOut size) {
  size.set(datatype::checked_product(incount, datatype.type().size()));
}

void pack_external(const char *datarep, const void *inbuf, MPI_Count incount,
                   DatatypeObject &datatype, void *outbuf, MPI_Count outsize,
                   IntegersOut position) {
  const datatype::Buffer from = checked_buffer(inbuf, incount, datatype, "inbuf");
  const MPI_Count bytes = external_bytes(datarep, incount, datatype);
  const MPI_Count start = position.get();
  std::byte *to = take(outbuf, outsize, position, bytes, "outbuf");
  try {
    datatype::pack_external(from, to);
  } catch (...) {
    position.set(start);
    throw;
  }
}

void unpack_external(const char *datarep, const void *inbuf, MPI_Count insize, IntegersOut position,
                     void *outbuf, MPI_Count outcount, DatatypeObject &datatype) {
  const datatype::Buffer to = checked_buffer(outbuf, outcount, datatype, "outbuf");
  const MPI_Count bytes = external_bytes(datarep, outcount, datatype);
  datatype::unpack_external(to, take(inbuf, insize, position, bytes, "inbuf"));
}

void pack_external_size(const char *datarep, MPI_Count incount, DatatypeObject &datatype,
                        IntegersOut size) {
  size.set(external_bytes(datarep, incount, datatype));
}

}  // namespace transom::shim
