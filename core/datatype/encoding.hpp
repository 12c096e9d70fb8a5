#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "datatype/datatype.hpp"

namespace transom::datatype {

/// A committed type as bytes for another rank, in a size that grows with its description.
std::vector<std::byte> encode(const Datatype &type);

/// A committed type with the same type map and extent. The bytes are not trusted: anything
/// malformed fails, and the bounds are computed here, not read.
DatatypePtr decode(std::span<const std::byte> bytes);

/// A small number that names a predefined type in every process, and back (null if it names none).
int predefined_index(const Datatype &type);
const Datatype *predefined_at(int index);

}  // namespace transom::datatype
