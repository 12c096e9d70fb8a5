#pragma once

#include <algorithm>
#include <cstdint>

#include "datatype/checked.hpp"

namespace transom::datatype {

/// The bytes first..end, relative to some address.
struct Span {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

inline Span shifted(Span span, std::int64_t offset) {
  return {checked_sum(span.first, offset), checked_sum(span.end, offset)};
}

inline Span hull(Span one, Span other) {
  return {std::min(one.first, other.first), std::max(one.end, other.end)};
}

/// What `count` copies cover, at least one, if each is `stride` bytes after the last.
inline Span swept(Span span, std::int64_t count, std::int64_t stride) {
  return hull(span, shifted(span, checked_product(count - 1, stride)));
}

}  // namespace transom::datatype
