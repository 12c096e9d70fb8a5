#pragma once

#include <cstdint>

#include "datatype/datatype.hpp"

// What the blocks of a type look like, found from its layout without listing them.
namespace transom::io {

/// A gap so long that reading it costs more than another call.
inline constexpr std::int64_t leap_bytes = 256 << 10;

struct Pattern {
  /// Stretches of adjacent bytes, and the gaps among them that are leaps.
  std::int64_t runs = 1;
  std::int64_t leaps = 0;
  /// No run starts before the previous one starts.
  bool is_ascending = true;
  /// Nor before it ends.
  bool is_disjoint = true;
};

/// The type has data, and is at most datatype::deepest_excerpt deep.
Pattern pattern_of(const datatype::Datatype &type);

/// Stands for a multiset of file offsets, as a polynomial's value in the field of 2^61 - 1. If the
/// ranks' fingerprints add up to that of a span, they cover it once, with no hole. Counting their
/// bytes would not show that, since an overlap can hide a hole.
struct Fingerprint {
  static Fingerprint of(datatype::Span span);
  /// Its blocks ascend from a displacement that is not negative.
  static Fingerprint of(const datatype::Datatype &type);

  void merge(const Fingerprint &other);
  bool operator==(const Fingerprint &other) const = default;

  std::uint64_t value = 0;
};

}  // namespace transom::io
