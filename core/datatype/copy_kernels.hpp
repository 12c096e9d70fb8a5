#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/places.hpp"

namespace transom::datatype {

void copy_blocks(const Places &to, const Places &from, std::int64_t count, std::int64_t length);
/// Block i has starts[i + 1] - starts[i] bytes.
void copy_ragged_blocks(const Places &to, const Places &from, std::int64_t count,
                        const std::int64_t *starts);

/// memmove, but a copy too large for the caches goes round them.
void copy_run(std::byte *to, const std::byte *from, std::int64_t bytes);

}  // namespace transom::datatype
