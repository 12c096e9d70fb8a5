#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/buffer.hpp"

// The standard's portable representation: big-endian, with fixed sizes and IEEE reals.
namespace transom::datatype {

/// Of one instance. It is never more than size().
std::int64_t external_size(const Datatype &type);

void pack_external(const Buffer &from, std::byte *to);
void unpack_external(const Buffer &to, const std::byte *from);
/// The same for `count` primitives of the buffer, from number `first` on.
void pack_external(const Buffer &from, std::int64_t first, std::int64_t count, std::byte *to);
void unpack_external(const Buffer &to, std::int64_t first, std::int64_t count,
                     const std::byte *from);

}  // namespace transom::datatype
