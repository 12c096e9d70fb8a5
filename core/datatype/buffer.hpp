#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/datatype.hpp"

namespace transom::datatype {

/// `count` instances of a committed type at an address. Its data, read in the order of the type
/// map, is its packed stream.
struct Buffer {
  std::byte *address = nullptr;
  std::int64_t count = 0;
  const Datatype *type = &byte_type();

  Buffer() = default;
  Buffer(const void *address, std::int64_t count, const Datatype &type)
      : address(static_cast<std::byte *>(const_cast<void *>(address))), count(count), type(&type) {}
  /// Plain bytes.
  Buffer(const void *address, std::int64_t bytes) : Buffer(address, bytes, byte_type()) {}

  std::int64_t bytes() const { return count * type->size(); }
};

/// The bytes, relative to a buffer's address, that hold all of its data. Fails with
/// ErrorClass::count if the span or the packed size does not fit in 64 bits.
Span span_of(const Datatype &type, std::int64_t count);

}  // namespace transom::datatype
