#include "memory/free_space.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <vector>

namespace transom::memory {
namespace {

RC_GTEST_PROP(FreeSpace, RefusesOnlyWhenNoGapIsLongEnough, (const std::vector<unsigned> &steps)) {
  constexpr std::uint64_t capacity = 64;
  FreeSpace space;
  space.give(0, capacity * page_size());
  std::vector<int> is_used(capacity);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> taken;
  for (const unsigned step : steps) {
    if (step % 3 == 0 && !taken.empty()) {
      const auto chosen = taken.begin() + step / 3 % taken.size();
      space.give(chosen->first * page_size(), chosen->second * page_size());
      std::fill_n(is_used.begin() + chosen->first, chosen->second, 0);
      taken.erase(chosen);
      continue;
    }
    const std::uint64_t size = 1 + step / 3 % 20;
    const bool has_gap = std::search_n(is_used.begin(), is_used.end(), size, 0) != is_used.end();
    auto offset = space.take(size * page_size());
    RC_ASSERT(offset.has_value() == has_gap);
    if (!offset) continue;
    *offset /= page_size();
    for (std::uint64_t at = *offset; at < *offset + size; ++at) RC_ASSERT(is_used.at(at)++ == 0);
    taken.emplace_back(*offset, size);
  }
}

}  // namespace
}  // namespace transom::memory
