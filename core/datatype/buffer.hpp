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
inline Span span_of(const Datatype &type, std::int64_t count) {
  if (checked_product(count, type.size()) == 0) return {};
  const Span one{type.true_lower_bound(), type.true_upper_bound()};
  if (count == 1) return one;
  const Span span = swept(one, count, type.extent());
  checked_difference(span.end, span.first);
  return span;
}

}  // namespace transom::datatype
