#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <optional>

namespace transom::transport {

/// The unused ranges of a file.
class FreeSpace {
 public:
  /// Takes the end of the last range that is long enough. The kernel hands out addresses downwards
  /// too, so neighbouring mappings usually merge.
  std::optional<std::uint64_t> take(std::uint64_t size) {
    for (auto range = sizes_.rbegin(); range != sizes_.rend(); ++range) {
      if (range->second < size) continue;
      range->second -= size;
      const std::uint64_t offset = range->first + range->second;
      if (range->second == 0) sizes_.erase(offset);
      return offset;
    }
    return {};
  }

  void give(std::uint64_t offset, std::uint64_t size) {
    if (const auto after = sizes_.extract(offset + size)) size += after.mapped();
    const auto next = sizes_.lower_bound(offset);
    if (next != sizes_.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
      std::prev(next)->second += size;
    } else {
      sizes_.emplace_hint(next, offset, size);
    }
  }

 private:
  /// By offset. No two touch.
  std::map<std::uint64_t, std::uint64_t> sizes_;
};

}  // namespace transom::transport
