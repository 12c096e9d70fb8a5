#pragma once

#include <cstdint>

#include "base/function_ref.hpp"
#include "base/mapping.hpp"
#include "datatype/cursor.hpp"

namespace transom::datatype {

/// Whether `holds(offset, length)` is true for each block of bytes in `count` instances of a type.
inline bool all_runs(const Datatype &type, std::int64_t count,
                     FunctionRef<bool(std::int64_t, std::int64_t)> holds) {
  // The addresses are never followed. They start mid-range, so that no offset wraps around.
  constexpr std::uint64_t start = std::uint64_t{1} << 62;
  const Buffer buffer(pointer_to(start), count, type);
  if (buffer.bytes() == 0) return true;
  Cursor cursor(buffer, 0);
  for (std::int64_t left = buffer.bytes(); left > 0;) {
    const Tile tile = cursor.peek(left);
    for (std::int64_t row = 0; row < tile.row_count; ++row) {
      for (std::int64_t block = 0; block < tile.count; ++block) {
        const auto offset = static_cast<std::int64_t>(address_of(tile.blocks[block]) - start);
        if (!holds(offset + tile.rows[row], tile.size_of_block(block))) return false;
      }
    }
    left -= tile.bytes();
    cursor.advance(tile);
  }
  return true;
}

}  // namespace transom::datatype
