#pragma once

#include <array>
#include <bit>
#include <map>
#include <memory_resource>
#include <tuple>

#include "memory/pages.hpp"

namespace transom::memory {

/// Finds the items whose pages overlap a range. Items of like size are kept together, which bounds
/// how far before the range one may start.
template <class Item>
class IntervalIndex {
 public:
  explicit IntervalIndex(std::pmr::memory_resource *memory) : ends_(memory) {}

  void add(Pages pages, Item &item) {
    ends_.emplace(key_of(pages, item), pages.end);
    scales_ |= std::uint64_t{1} << std::bit_width(pages.size());
  }
  void remove(Pages pages, Item &item) { ends_.erase(key_of(pages, item)); }
  void clear() { ends_.clear(); }

  /// Calls `visit(item, its pages)`.
  template <class Visit>
  void for_each_over(Pages range, Visit visit) const {
    for (std::uint64_t scales = scales_; scales != 0; scales &= scales - 1) {
      const int scale = std::countr_zero(scales);
      const std::uint64_t earliest = range.first - std::min(range.first, std::uint64_t{1} << scale);
      const auto end = ends_.lower_bound({scale, range.end, nullptr});
      for (auto entry = ends_.lower_bound({scale, earliest, nullptr}); entry != end; ++entry) {
        const Pages pages{std::get<1>(entry->first), entry->second};
        if (pages.overlaps(range)) visit(*std::get<2>(entry->first), pages);
      }
    }
  }

 private:
  using Key = std::tuple<int, std::uint64_t, Item *>;

  static Key key_of(Pages pages, Item &item) {
    return {static_cast<int>(std::bit_width(pages.size())), pages.first, &item};
  }

  std::pmr::map<Key, std::uint64_t> ends_;
  std::uint64_t scales_ = 0;
};

}  // namespace transom::memory
