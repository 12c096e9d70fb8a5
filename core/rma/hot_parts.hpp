#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "memory/export_record.hpp"

namespace transom::rma {

/// A few ranges, in order and apart, that cover all that has been added.
class HotParts {
 public:
  using Range = memory::Range;

  std::span<const Range> parts() const { return parts_; }
  std::int64_t bytes() const { return bytes_; }
  bool contains(Range range) const {
    return std::ranges::any_of(parts_, [&](Range part) { return part.contains(range); });
  }

  void add(Range range) {
    const auto first = std::ranges::lower_bound(parts_, range.first, {}, &Range::end);
    const auto end = std::ranges::upper_bound(parts_, range.end, {}, &Range::first);
    if (first < end) {
      range = {std::min(range.first, first->first), std::max(range.end, std::prev(end)->end)};
    }
    parts_.insert(parts_.erase(first, end), range);
    if (parts_.size() > memory::Mappable::most_parts) close_narrowest_gap();
    bytes_ = 0;
    for (const Range part : parts_) bytes_ += part.size();
  }

 private:
  void close_narrowest_gap() {
    const auto gap_before = [](auto part) { return part->first - std::prev(part)->end; };
    auto narrowest = parts_.begin() + 1;
    for (auto part = narrowest; part != parts_.end(); ++part) {
      if (gap_before(part) < gap_before(narrowest)) narrowest = part;
    }
    std::prev(narrowest)->end = narrowest->end;
    parts_.erase(narrowest);
  }

  std::vector<Range> parts_;
  std::int64_t bytes_ = 0;
};

}  // namespace transom::rma
