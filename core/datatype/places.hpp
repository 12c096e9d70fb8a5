#pragma once

#include <cstddef>
#include <cstdint>

#include "datatype/layout.hpp"

namespace transom::datatype {

/// A pass over one column covers so many rows, which the next column then finds in the cache.
inline constexpr std::int64_t rows_per_pass = 64;

/// The addresses of a series of blocks.
struct Places {
  std::byte *base = nullptr;
  Steps steps;

  std::byte *operator[](std::int64_t index) const { return base + steps[index]; }
  Places shifted(std::int64_t bytes) const { return {base + bytes, steps}; }
  /// Without the first `index` blocks.
  Places from(std::int64_t index) const {
    if (steps.offsets != nullptr) return {base, {0, steps.offsets + index}};
    return shifted(index * steps.stride);
  }
};

/// Whether so many blocks fall into so few sets of the first cache that they evict each other, as a
/// column of an array does if a row is a power of two long.
inline bool crowds_cache_sets(std::int64_t stride, std::int64_t count) {
  return stride % 1024 == 0 && count >= rows_per_pass;
}

/// A processor fetches the lines of all its pending stores at once. In a crowded set, it loses each
/// again before the store is done. A few stores to the stack in between leave fewer pending.
[[gnu::always_inline]] inline void space_out_stores() {
  [[maybe_unused]] volatile std::int64_t filler = 0;
#pragma GCC unroll 12
  for (int store = 1; store < 12; ++store) filler = 0;
}

/// Calls move(to[i], from[i]) in order, in a loop of its own for each kind of steps.
template <class Move>
[[gnu::always_inline]] inline void for_each_pair(const Places &to, const Places &from,
                                                 std::int64_t count, Move move) {
  // Copies, because a store through std::byte might otherwise have changed them.
  std::byte *target = to.base;
  const std::byte *source = from.base;
  const auto [to_stride, to_offsets] = to.steps;
  const auto [from_stride, from_offsets] = from.steps;
  if (to_offsets == nullptr && from_offsets == nullptr) {
    if (crowds_cache_sets(to_stride, count)) [[unlikely]] {
      for (; count > 0; --count, target += to_stride, source += from_stride) {
        move(target, source);
        space_out_stores();
      }
    }
    // Loads from a crowded set are quickest one by one.
    const bool unrolls = !crowds_cache_sets(from_stride, count);
    for (; unrolls && count >= 4; count -= 4, target += 4 * to_stride, source += 4 * from_stride) {
#pragma GCC unroll 4
      for (int i = 0; i < 4; ++i) move(target + i * to_stride, source + i * from_stride);
    }
    for (; count > 0; --count, target += to_stride, source += from_stride) move(target, source);
  } else if (from_offsets == nullptr) {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i, source += from_stride) {
      move(target + to_offsets[i], source);
    }
  } else if (to_offsets == nullptr) {
#pragma GCC unroll 2
    for (std::int64_t i = 0; i < count; ++i, target += to_stride) {
      move(target, source + from_offsets[i]);
    }
  } else {
    for (std::int64_t i = 0; i < count; ++i) move(target + to_offsets[i], source + from_offsets[i]);
  }
}

}  // namespace transom::datatype
