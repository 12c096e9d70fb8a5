// What the generated rules for buffers need.
#pragma once

#include "support/extents.hpp"
#include "support/ranks.hpp"

/// Leaves the span's ends at `bounds`, and returns the facts that the class Buffers names.
inline int report(void *bounds, const transom::support::Span &span, bool matters, bool is_written) {
  static_cast<std::int64_t *>(bounds)[0] = span.low;
  static_cast<std::int64_t *>(bounds)[1] = span.high;
  return (matters ? 1 : 0) | (span.is_dense ? 2 : 0) | (is_written ? 4 : 0);
}
