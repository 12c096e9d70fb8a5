#pragma once

#include <bit>
#include <cstdint>
#include <set>
#include <tuple>

#include "tools/checker/analysis/shape.hpp"

namespace transom::checker {

/// Finds the items whose runs overlap a run. They are sorted by the magnitude of their length and
/// then by their start, so that one long run does not slow every search.
template <class Item>
class IntervalIndex {
 public:
  void insert(Run run, Item *item) {
    entries_.insert(entry_of(run, item));
    levels_ |= std::uint64_t{1} << level_of(run);
  }

  void erase(Run run, Item *item) { entries_.erase(entry_of(run, item)); }

  template <class Visit>
  void for_each_overlap(Run run, Visit visit) const {
    for (std::uint64_t levels = levels_; levels != 0; levels &= levels - 1) {
      const int level = std::countr_zero(levels);
      const std::uint64_t longest = (std::uint64_t{2} << level) - 1;
      const Entry from{level, run.first - std::min(run.first, longest), 0, nullptr};
      for (auto entry = entries_.lower_bound(from); entry != entries_.end(); ++entry) {
        const auto &[its_level, first, end, item] = *entry;
        if (its_level != level || first >= run.end) break;
        if (end > run.first) visit(*item);
      }
    }
  }

 private:
  using Entry = std::tuple<int, std::uint64_t, std::uint64_t, Item *>;

  static int level_of(Run run) { return static_cast<int>(std::bit_width(run.length() | 1)) - 1; }
  static Entry entry_of(Run run, Item *item) { return {level_of(run), run.first, run.end, item}; }

  std::set<Entry> entries_;
  std::uint64_t levels_ = 0;
};

}  // namespace transom::checker
