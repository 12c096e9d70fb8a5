#pragma once

#include <cstdint>

#include "base/error.hpp"

// Arithmetic on sizes and displacements, which fails with ErrorClass::count rather than wrap.
namespace transom::datatype {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_overflow(std::int64_t left,
                                                                 const char *sign,
                                                                 std::int64_t right) {
  fail(ErrorClass::count, "a size or displacement of ", left, sign, right,
       " bytes does not fit in 64 bits");
}

inline std::int64_t checked_sum(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(left, right, &result)) fail_overflow(left, " + ", right);
  return result;
}

inline std::int64_t checked_difference(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_sub_overflow(left, right, &result)) fail_overflow(left, " - ", right);
  return result;
}

inline std::int64_t checked_product(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  if (__builtin_mul_overflow(left, right, &result)) fail_overflow(left, " * ", right);
  return result;
}

}  // namespace transom::datatype
