#pragma once

#include <compare>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <set>

#include "base/mapping.hpp"

namespace transom::memory {

/// The unused ranges of a file, or of the address space. They consist of whole pages.
class FreeSpace {
 public:
  struct Gap {
    std::uint64_t size;
    std::uint64_t first;

    auto operator<=>(const Gap &) const = default;
  };

  /// Takes from the shortest gap that is sure to be long enough.
  std::optional<std::uint64_t> take(std::uint64_t size, std::uint64_t alignment = page_size()) {
    const auto found = by_size_.lower_bound({size + alignment - page_size(), 0});
    if (found == by_size_.end()) return {};
    const Gap gap = *found;
    const std::uint64_t first = round_up(gap.first, alignment);
    remove(gap);
    add({first - gap.first, gap.first});
    add({gap.first + gap.size - first - size, first + size});
    return first;
  }

  /// Returns the gap that the range is now part of.
  Gap give(std::uint64_t first, std::uint64_t size) {
    Gap gap{size, first};
    if (const auto after = sizes_.find(first + size); after != sizes_.end()) {
      gap.size += after->second;
      remove({after->second, after->first});
    }
    if (auto before = sizes_.lower_bound(first);
        before != sizes_.begin() && (--before, before->first + before->second == first)) {
      gap = {gap.size + before->second, before->first};
      remove({before->second, before->first});
    }
    add(gap);
    return gap;
  }

  /// A whole gap.
  void remove(Gap gap) {
    sizes_.erase(gap.first);
    by_size_.erase(gap);
  }

  std::uint64_t largest() const { return by_size_.empty() ? 0 : by_size_.rbegin()->size; }

 private:
  void add(Gap gap) {
    if (gap.size == 0) return;
    sizes_.emplace(gap.first, gap.size);
    by_size_.insert(gap);
  }

  /// By their start. No two touch.
  std::map<std::uint64_t, std::uint64_t> sizes_;
  std::set<Gap> by_size_;
};

}  // namespace transom::memory
