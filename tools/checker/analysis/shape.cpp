#include "tools/checker/analysis/shape.hpp"

#include <algorithm>
#include <bit>

namespace transom::checker {
namespace {

class RunCursor {
 public:
  explicit RunCursor(ShapeView shape) : origin_(shape.hull.first), whole_{0, shape.hull.length()} {
    rest_ = shape.layout != nullptr ? std::span(shape.layout->runs) : std::span(&whole_, 1);
  }
  RunCursor(const RunCursor &) = delete;
  RunCursor &operator=(const RunCursor &) = delete;

  bool is_done() const { return rest_.empty(); }
  Run run() const { return {origin_ + rest_[0].first, origin_ + rest_[0].end}; }

  /// Drops the runs that end at or before the address. The search gallops, since shapes that
  /// interleave move by one.
  void skip_to(std::uint64_t address) {
    const auto is_before = [&](Run run) { return origin_ + run.end <= address; };
    std::size_t reach = 1;
    while (reach < rest_.size() && is_before(rest_[reach])) reach *= 2;
    const auto part = rest_.first(std::min(reach, rest_.size()));
    rest_ = rest_.subspan(std::ranges::partition_point(part, is_before) - part.begin());
  }

 private:
  std::uint64_t origin_;
  const Run whole_;
  std::span<const Run> rest_;
};

}  // namespace

Layout::Layout(std::vector<Run> sorted)
    : runs(std::move(sorted)), digest(runs.size()), common_length(runs.front().length()) {
  for (const Run run : runs) {
    digest = mix(digest ^ run.first ^ std::rotl(run.end, 32));
    if (run.length() != common_length) common_length = 0;
  }
  digest |= 1;
}

Shape Shape::of_runs(std::vector<Run> runs) {
  if (runs.empty()) return {};
  const Run hull{runs.front().first, runs.back().end};
  if (runs.size() == 1) return {hull, {}};
  for (Run &run : runs) run = {run.first - hull.first, run.end - hull.first};
  return {hull, Shared<const Layout>::make(Layout(std::move(runs)))};
}

Run shrink_to_avoid(Run run, Run bytes, ShapeView shape) {
  const Run whole{0, shape.hull.length()};
  const auto runs = shape.layout != nullptr ? std::span(shape.layout->runs) : std::span(&whole, 1);
  const std::uint64_t origin = shape.hull.first;
  const auto next =
      std::ranges::partition_point(runs, [&](Run its) { return origin + its.end <= bytes.first; });
  if (next != runs.end() && origin + next->first < bytes.end) return bytes;
  if (next != runs.end()) run.end = std::min(run.end, origin + next->first);
  if (next != runs.begin()) run.first = std::max(run.first, origin + std::prev(next)->end);
  return run;
}

std::optional<Overlap> first_overlap(ShapeView one, ShapeView other) {
  if (!one.hull.overlaps(other.hull)) return std::nullopt;
  RunCursor left(one);
  RunCursor right(other);
  while (!left.is_done() && !right.is_done()) {
    const Run a = left.run();
    const Run b = right.run();
    if (a.overlaps(b)) {
      const auto [earlier, later] = std::minmax(a.first, b.first);
      return Overlap{{later, std::min(a.end, b.end)}, later - earlier};
    }
    if (a.first < b.first) {
      left.skip_to(b.first);
    } else {
      right.skip_to(a.first);
    }
  }
  return std::nullopt;
}

}  // namespace transom::checker
