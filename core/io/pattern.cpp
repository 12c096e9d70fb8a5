#include "io/pattern.hpp"

#include <array>

namespace transom::io {
namespace {

using datatype::Layout;

/// A pattern, and its two ends. The first run starts at offset 0.
struct Outline : Pattern {
  std::int64_t last_start = 0;
  std::int64_t last_end = 0;

  void append(std::int64_t offset, const Outline &next) {
    const bool joins = offset == last_end;
    runs += next.runs - (joins ? 1 : 0);
    leaps += next.leaps + (offset - last_end >= leap_bytes ? 1 : 0);
    is_ascending = is_ascending && next.is_ascending && offset >= last_start;
    is_disjoint = is_disjoint && next.is_disjoint && offset >= last_end;
    if (!joins || next.runs > 1) last_start = offset + next.last_start;
    last_end = offset + next.last_end;
  }
};

/// Gives a value for each part of a layout, working it out once for a run of equal parts.
template <class Value>
class PartValues {
 public:
  PartValues(const Layout &layout, Value (*of_block)(std::int64_t), Value (*of)(const Layout &))
      : layout_(layout), of_block_(of_block), of_(of) {}

  const Value &operator[](std::int64_t index) {
    const Layout *part = layout_.is_leaf() ? nullptr : &layout_.part(index);
    const std::int64_t size = layout_.size_of_part(index);
    if (part != part_ || size != size_) value_ = part != nullptr ? of_(*part) : of_block_(size);
    part_ = part;
    size_ = size;
    return value_;
  }

 private:
  const Layout &layout_;
  Value (*of_block_)(std::int64_t);
  Value (*of_)(const Layout &);
  const Layout *part_ = nullptr;
  std::int64_t size_ = -1;
  Value value_{};
};

Outline block_outline(std::int64_t bytes) { return {{}, 0, bytes}; }

Outline outline_of(const Layout &layout) {
  PartValues<Outline> parts(layout, block_outline, outline_of);
  Outline whole = parts[0];
  if (layout.steps.offsets != nullptr) {
    for (std::int64_t index = 1; index < layout.count; ++index) {
      whole.append(layout.steps[index], parts[index]);
    }
  } else if (layout.count > 1) {
    // Every step adds what the first does.
    const Outline &part = parts[0];
    const std::int64_t more = layout.count - 2;
    whole.append(layout.steps.stride, part);
    whole.runs += more * (whole.runs - part.runs);
    whole.leaps += more * (whole.leaps - part.leaps);
    if (whole.runs > 1) whole.last_start += more * layout.steps.stride;
    whole.last_end += more * layout.steps.stride;
  }
  return whole;
}

constexpr std::uint64_t modulus = (std::uint64_t{1} << 61) - 1;

constexpr std::uint64_t plus(std::uint64_t one, std::uint64_t other) {
  return one + other >= modulus ? one + other - modulus : one + other;
}

constexpr std::uint64_t times(std::uint64_t one, std::uint64_t other) {
  const __uint128_t product = static_cast<__uint128_t>(one) * other;
  return plus(static_cast<std::uint64_t>(product) & modulus,
              static_cast<std::uint64_t>(product >> 61));
}

/// powers[d][n] is x to the power of n * 256^d, where x generates the field's nonzero elements.
constexpr auto powers = [] {
  std::array<std::array<std::uint64_t, 256>, 8> table{};
  std::uint64_t base = 0x1b87'3593'cc9e'2d56;
  for (auto &row : table) {
    row[0] = 1;
    for (std::size_t digit = 1; digit < row.size(); ++digit) {
      row[digit] = times(row[digit - 1], base);
    }
    base = times(row.back(), base);
  }
  return table;
}();

std::uint64_t power(std::int64_t exponent) {
  auto digits = static_cast<std::uint64_t>(exponent);
  std::uint64_t result = powers[0][digits & 0xff];
  for (std::size_t row = 1; (digits >>= 8) != 0; ++row) {
    result = times(result, powers[row][digits & 0xff]);
  }
  return result;
}

/// The sum of x^(n * stride) for n below `count`.
std::uint64_t geometric_sum(std::int64_t stride, std::int64_t count) {
  if (count == 1) return 1;
  const std::int64_t half = count / 2;
  const std::uint64_t even = times(geometric_sum(stride, half), plus(1, power(half * stride)));
  return count % 2 == 0 ? even : plus(even, power((count - 1) * stride));
}

/// A block from a to b adds x^b - x^a, so blocks that touch add what one would.
std::uint64_t block_value(std::int64_t bytes) { return plus(power(bytes), modulus - 1); }

std::uint64_t value_of(const Layout &layout) {
  PartValues<std::uint64_t> parts(layout, block_value, value_of);
  if (layout.steps.offsets == nullptr) {
    return times(parts[0], geometric_sum(layout.steps.stride, layout.count));
  }
  std::uint64_t sum = 0;
  for (std::int64_t index = 0; index < layout.count; ++index) {
    sum = plus(sum, times(parts[index], power(layout.steps[index])));
  }
  return sum;
}

}  // namespace

Pattern pattern_of(const datatype::Datatype &type) {
  const Outline outline = outline_of(*type.map().data.layout);
  return {outline.runs, outline.leaps, outline.is_ascending, outline.is_disjoint};
}

Fingerprint Fingerprint::of(datatype::Span span) {
  return {times(power(span.first), block_value(span.end - span.first))};
}

Fingerprint Fingerprint::of(const datatype::Datatype &type) {
  const datatype::Placed &data = type.map().data;
  return {times(power(data.origin), value_of(*data.layout))};
}

void Fingerprint::merge(const Fingerprint &other) { value = plus(value, other.value); }

}  // namespace transom::io
