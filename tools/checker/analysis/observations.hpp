#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "tools/checker/analysis/clock.hpp"

namespace transom::checker {

/// When this rank saw a channel's count reach each value.
class Observations {
 public:
  void add(std::uint64_t count, Stamp seen) {
    if (!entries_.empty() && entries_.back().count >= count) {
      if (entries_.back().seen.lane == seen.lane) return;
      count = entries_.back().count;
    }
    entries_.push_back({count, seen});
    if (entries_.size() <= most_entries) return;
    forgotten_ = entries_.front().count;
    entries_.pop_front();
  }

  /// Whether `is_known(stamp)` holds for an observation of at least this count. One that is too old
  /// to be remembered counts as known.
  template <class IsKnown>
  bool has_seen(std::uint64_t ordinal, IsKnown is_known) const {
    return ordinal <= forgotten_ ||
           std::any_of(std::ranges::lower_bound(entries_, ordinal, {}, &Entry::count),
                       entries_.end(), [&](const Entry &entry) { return is_known(entry.seen); });
  }

 private:
  static constexpr std::size_t most_entries = 4096;

  struct Entry {
    std::uint64_t count;
    Stamp seen;
  };

  std::deque<Entry> entries_;
  std::uint64_t forgotten_ = 0;
};

}  // namespace transom::checker
