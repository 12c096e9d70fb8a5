#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/buffer.hpp"

// Moving and combining data between any two layouts. Offsets and lengths count bytes of the packed
// stream, and seeking to an offset does not walk what comes before it. No address need be aligned.
// Bytes outside a type map, such as the padding of a pair, are never written.
namespace transom::datatype {

void pack(const Buffer &from, std::int64_t offset, std::byte *to, std::int64_t bytes);
void unpack(const Buffer &to, std::int64_t offset, const std::byte *from, std::int64_t bytes);
void copy(const Buffer &to, const Buffer &from, std::int64_t bytes);

/// to = from `operation` to. The types have one element(), which supports the operation. Offsets
/// and lengths are whole elements.
void reduce(Operation operation, const Buffer &to, const Buffer &from, std::int64_t bytes);
void reduce_packed(Operation operation, const Buffer &to, std::int64_t offset,
                   const std::byte *from, std::int64_t bytes);

}  // namespace transom::datatype
