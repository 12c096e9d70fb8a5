#pragma once

#include <cstdint>

#include "datatype/datatype.hpp"

namespace transom::datatype {

/// excerpt() recurses once for each level of a layout.
inline constexpr std::int64_t deepest_excerpt = 1000;

/// A committed type of plain bytes that covers `bytes` of the packed stream of endless instances of
/// a type, from `offset` on. Its displacements are the original's plus `shift`. It shares the parts
/// that it covers whole, so a strided type costs a few steps, however many blocks it has.
DatatypePtr excerpt(const Datatype &type, std::int64_t offset, std::int64_t bytes,
                    std::int64_t shift = 0);

/// The displacement of one byte of that stream.
std::int64_t displacement_at(const Datatype &type, std::int64_t offset);

}  // namespace transom::datatype
