#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "datatype/datatype.hpp"

namespace transom::datatype {

/// A committed type as bytes for another rank, in a size that grows with its description.
std::vector<std::byte> encode(const Datatype &type);

/// A committed type with the same layout, bounds and basic(). The bytes are not trusted: anything
/// malformed fails, and the bounds are computed here, not read.
DatatypePtr decode(std::span<const std::byte> bytes);

}  // namespace transom::datatype
