#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "tools/checker/shared.hpp"

namespace transom::checker {

/// The bytes from `first` up to `end`.
struct Run {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  std::uint64_t length() const { return end - first; }
  bool overlaps(Run other) const { return first < other.end && other.first < end; }
  bool contains(Run other) const { return first <= other.first && other.end <= end; }
  bool operator==(const Run &) const = default;
};

/// Runs with gaps between them, in rising order. The first starts at 0.
struct Layout {
  explicit Layout(std::vector<Run> sorted);

  std::vector<Run> runs;
  /// Stands for the runs, in any process. It is never 0.
  std::uint64_t digest;
  /// Zero if the runs differ in length.
  std::uint64_t common_length;
};

/// A set of bytes.
struct Shape {
  Run hull;
  /// Null if there are no gaps.
  Shared<const Layout> layout;

  /// Takes runs in rising order, with gaps between them.
  static Shape of_runs(std::vector<Run> runs);
  Shape moved_by(std::uint64_t distance) const {
    return {{hull.first + distance, hull.end + distance}, layout};
  }
};

/// A shape that borrows its layout.
struct ShapeView {
  ShapeView(Run hull, const Layout *layout = nullptr) : hull(hull), layout(layout) {}
  ShapeView(const Shape &shape) : hull(shape.hull), layout(shape.layout.get()) {}

  template <class Visit>
  [[gnu::always_inline]] void for_each_run(Visit visit) const {
    if (layout == nullptr) return visit(hull);
    for (const Run run : layout->runs) visit(Run{hull.first + run.first, hull.first + run.end});
  }

  Run hull;
  const Layout *layout;
};

struct Overlap {
  Run bytes;
  /// Between the starts of the two runs that meet there.
  std::uint64_t distance;
};

/// Shrinks a run around some bytes until it has none of the shape's, or just those bytes.
Run shrink_to_avoid(Run run, Run bytes, ShapeView shape);

/// The first bytes that are in both.
std::optional<Overlap> first_overlap(ShapeView one, ShapeView other);

}  // namespace transom::checker
