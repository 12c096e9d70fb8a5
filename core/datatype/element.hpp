#pragma once

#include <cstdint>

namespace transom::datatype {

/// What arithmetic sees in a predefined type. Types with the same representation share one.
enum class Element : std::uint8_t {
  int8,
  int16,
  int32,
  int64,
  int128,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  long_double,
  float128,
  complex16,
  complex32,
  complex64,
  long_double_complex,
  complex128,
  logical8,
  logical16,
  logical32,
  logical64,
  logical128,
  float_int,
  double_int,
  long_int,
  int_int,
  short_int,
  long_double_int,
  float_float,
  double_double,
  long_long,
  none,
};

enum class Operation : std::uint8_t {
  sum,
  min,
  max,
  product,
  bit_and,
  bit_or,
  bit_xor,
  logical_and,
  logical_or,
  logical_xor,
  min_location,
  max_location,
  replace,
  no_op,
};

inline constexpr int element_count = static_cast<int>(Element::none) + 1;
inline constexpr int operation_count = static_cast<int>(Operation::no_op) + 1;

constexpr bool is_integer(Element element) { return element <= Element::uint64; }
constexpr bool is_complex(Element element) {
  return element >= Element::complex16 && element <= Element::complex128;
}
constexpr bool is_logical(Element element) {
  return element >= Element::logical8 && element <= Element::logical128;
}

/// The standard's name, such as "MPI_SUM".
const char *name(Operation operation);

}  // namespace transom::datatype
