#pragma once

#include <algorithm>
#include <cstdint>

#include "base/mapping.hpp"

namespace transom::memory {

/// A range of page-aligned addresses.
struct Pages {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  /// The pages that hold any of these bytes.
  static Pages under(std::uint64_t address, std::uint64_t size) {
    if (size == 0) return {};
    return {round_down(address, page_size()), round_up(address + size, page_size())};
  }

  bool operator==(const Pages &) const = default;
  bool is_empty() const { return end <= first; }
  std::uint64_t size() const { return end - first; }
  bool contains(std::uint64_t address) const { return first <= address && address < end; }
  bool overlaps(Pages other) const { return !within(other).is_empty(); }
  Pages within(Pages other) const {
    const std::uint64_t start = std::max(first, other.first);
    return {start, std::max(start, std::min(end, other.end))};
  }
};

inline constexpr Pages all_pages{0, std::uint64_t{1} << 63};
inline constexpr std::uint64_t huge_page_bytes = 2 << 20;

}  // namespace transom::memory
