#pragma once

#include <algorithm>
#include <cstdint>

namespace transom {

/// The least and the largest of the numbers that several ranks gave. Two spreads merge by keeping
/// the larger of each 64-bit word, so a reduction that knows only words can merge them too.
class Spread {
 public:
  Spread(std::int64_t value = 0)
      : largest_(static_cast<std::uint64_t>(value) ^ sign), inverse_of_least_(~largest_) {}

  void merge(const Spread &other) {
    largest_ = std::max(largest_, other.largest_);
    inverse_of_least_ = std::max(inverse_of_least_, other.inverse_of_least_);
  }
  std::int64_t least() const { return static_cast<std::int64_t>(~inverse_of_least_ ^ sign); }
  std::int64_t largest() const { return static_cast<std::int64_t>(largest_ ^ sign); }
  bool is_uniform() const { return least() == largest(); }

 private:
  /// With this bit flipped, words have the order of the signed numbers.
  static constexpr std::uint64_t sign = std::uint64_t{1} << 63;

  std::uint64_t largest_;
  std::uint64_t inverse_of_least_;
};

}  // namespace transom
