#pragma once

#include <bit>
#include <cfloat>
#include <cstdint>
#include <type_traits>

#include "datatype/element.hpp"

// What each operation means, once for scalars and for the compiler's vectors alike.
namespace transom::datatype {

/// Stands for a type that this compiler lacks. It can be moved, but has no arithmetic.
template <int Bytes>
struct Opaque {
  char bytes[Bytes];
};

#if defined(__aarch64__)
using Half = __fp16;
#elif defined(__FLT16_MAX__)
using Half = _Float16;
#else
using Half = Opaque<2>;
#endif

/// The upper half of a float, in which its arithmetic is done.
class BFloat16 {
 public:
  BFloat16() = default;
  /// Rounds to the nearest, and a tie to even. That could turn a NaN into an infinity.
  explicit BFloat16(float value) {
    const auto wide = std::bit_cast<std::uint32_t>(value);
    const bool is_nan = (wide & 0x7fffffff) > 0x7f800000;
    bits_ = (is_nan ? wide | 0x400000 : wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }

  BFloat16 operator+(BFloat16 other) const { return BFloat16(widened() + other.widened()); }
  BFloat16 operator*(BFloat16 other) const { return BFloat16(widened() * other.widened()); }
  bool operator<(BFloat16 other) const { return widened() < other.widened(); }
  bool operator>(BFloat16 other) const { return widened() > other.widened(); }

 private:
  float widened() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

  std::uint16_t bits_;
};

#if LDBL_MANT_DIG == 113
using Quad = long double;
#else
using Quad = __float128;
#endif

template <class Real>
struct Complex {
  Real real;
  Real imaginary;

  Complex operator+(const Complex &other) const {
    return {static_cast<Real>(real + other.real), static_cast<Real>(imaginary + other.imaginary)};
  }
  Complex operator*(const Complex &other) const {
    return {static_cast<Real>(real * other.real - imaginary * other.imaginary),
            static_cast<Real>(real * other.imaginary + imaginary * other.real)};
  }
};

template <class Value, class Location>
struct Located {
  Value value;
  Location location;
};

/// Whether MPI_MINLOC, MPI_MAXLOC or MPI_REPLACE puts one pair in the place of another.
template <Operation operation, class Pair>
[[gnu::always_inline]] inline bool displaces(const Pair &from, const Pair &to) {
  if constexpr (operation == Operation::replace) return true;
  const bool wins =
      operation == Operation::min_location ? from.value < to.value : from.value > to.value;
  return wins || (from.location < to.location && from.value == to.value);
}

/// Sums and products of integers must be given unsigned types, in which they wrap. The arguments
/// are references because the way to pass a wide vector by value depends on the instruction set.
template <Operation operation, class T>
[[gnu::always_inline]] inline void combine(T &to, const T &from) {
  using enum Operation;
  if constexpr (operation == sum) {
    to = from + to;
  } else if constexpr (operation == product && std::is_same_v<T, std::uint16_t>) {
    to = static_cast<unsigned>(from) * to;  // Promotion to int would let it overflow.
  } else if constexpr (operation == product) {
    to = from * to;
  } else if constexpr (operation == min) {
    to = from < to ? from : to;
  } else if constexpr (operation == max) {
    to = from > to ? from : to;
  } else if constexpr (operation == bit_and) {
    to &= from;
  } else if constexpr (operation == bit_or) {
    to |= from;
  } else if constexpr (operation == bit_xor) {
    to ^= from;
  } else if constexpr (operation == logical_or) {
    to = (to | from) != 0 ? T{} + 1 : T{};
  } else if constexpr (operation == logical_and || operation == logical_xor) {
    const T truth = from != 0 ? T{} + 1 : T{};
    to = to != 0 ? T{} + 1 : T{};
    combine<operation == logical_and ? bit_and : bit_xor>(to, truth);
  } else {
    static_assert(operation == replace);
    to = from;
  }
}

}  // namespace transom::datatype
