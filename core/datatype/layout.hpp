#pragma once

#include <cstdint>
#include <memory>

#include "base/pool.hpp"
#include "datatype/span.hpp"

namespace transom::datatype {

/// Programs make and free a type for each transfer, so all that a type holds is pooled.
using Numbers = PooledVector<std::int64_t>;

/// Where the parts of something lie: at listed offsets, or else at multiples of a stride.
struct Steps {
  std::int64_t stride = 0;
  const std::int64_t *offsets = nullptr;

  std::int64_t operator[](std::int64_t index) const {
    return offsets != nullptr ? offsets[index] : index * stride;
  }
};

/// Which bytes a type covers, and in what order, with no regard to what they hold. It is `count`
/// parts, the first at offset 0. Those of a leaf are blocks of bytes; the others are layouts.
struct Layout {
  std::int64_t count = 1;
  Steps steps;
  /// The size of every part, unless there are `starts`.
  std::int64_t length = 0;
  /// Where each part starts in the packed stream, and then where the last ends.
  const std::int64_t *starts = nullptr;
  /// The layout of every part, or else of each.
  const Layout *child = nullptr;
  const Layout *const *children = nullptr;

  std::int64_t size = 0;
  /// 1 for a leaf.
  std::int64_t depth = 1;
  Span span;

  bool is_leaf() const { return depth == 1; }
  /// One block. Nothing else has just one part.
  bool is_run() const { return count == 1; }
  const Layout &part(std::int64_t index) const { return child ? *child : *children[index]; }
  std::int64_t size_of_part(std::int64_t index) const {
    return starts != nullptr ? starts[index + 1] - starts[index] : length;
  }
};

using LayoutPtr = std::shared_ptr<const Layout>;

/// A layout whose first byte is at `origin`.
struct Placed {
  std::int64_t origin = 0;
  LayoutPtr layout;
};

/// `count` copies, `stride` bytes apart, in the simplest form. It borrows from `part`, checks no
/// overflow and leaves the span out, so it is cheap enough to make for each transfer.
inline Layout borrowed_repeat(std::int64_t count, std::int64_t stride, const Layout &part) {
  Layout result;
  result.size = count * part.size;
  std::int64_t period = 0;
  if (part.is_run() && stride == part.size) {
    result.length = result.size;
  } else if (part.is_run()) {
    result.count = count;
    result.steps.stride = stride;
    result.length = part.size;
  } else if (part.steps.offsets == nullptr &&
             !__builtin_mul_overflow(part.count, part.steps.stride, &period) && period == stride) {
    result.count = count * part.count;
    result.steps = part.steps;
    result.length = part.length;
    result.child = part.child;
    result.depth = part.depth;
  } else {
    result.count = count;
    result.steps.stride = stride;
    result.length = part.size;
    result.child = &part;
    result.depth = part.depth + 1;
  }
  return result;
}

// These fail if a size or an offset does not fit in 64 bits.
LayoutPtr run_of(std::int64_t bytes);
/// Blocks of one length, at least one, none of them joined.
Placed equal_blocks(Numbers offsets, std::int64_t length);
LayoutPtr repeat(std::int64_t count, std::int64_t stride, const LayoutPtr &part);

/// Joins parts in the order given: merges blocks that touch, and finds strides. The work for each
/// part is constant, however large the part is.
class LayoutBuilder {
 public:
  void add_block(std::int64_t offset, std::int64_t bytes);
  void add(std::int64_t offset, const LayoutPtr &part);
  Placed finish();

 private:
  void close_leaf();

  /// The blocks since the last part that was kept whole.
  Numbers offsets_;
  Numbers lengths_;
  PooledVector<Placed> parts_;
};

}  // namespace transom::datatype
