#include "datatype/kernels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <complex>
#include <random>

#include "datatype/arithmetic.hpp"
#include "datatype/instruction_set.hpp"
#include "model.hpp"

namespace transom::datatype::model {
namespace {

using enum Operation;

template <class T>
T reduced(const char *type, Operation operation, T to, T from) {
  dense_kernel(named(type).element(), operation)(reinterpret_cast<std::byte *>(&to),
                                                 reinterpret_cast<std::byte *>(&from), 1);
  return to;
}

TEST(Kernels, IntegersWrapAndKeepTheirSign) {
  EXPECT_EQ(reduced("MPI_INT", sum, INT_MAX, 1), INT_MIN);
  EXPECT_EQ(reduced<short>("MPI_SHORT", product, -1, -1), 1);
  EXPECT_EQ(reduced<signed char>("MPI_SIGNED_CHAR", min, 1, -1), -1);
  EXPECT_EQ(reduced<unsigned char>("MPI_UNSIGNED_CHAR", min, 1, 255), 1);
  EXPECT_EQ(reduced("MPI_LONG", max, -5L, 3L), 3);
  EXPECT_EQ(reduced("MPI_UNSIGNED_LONG", max, ~0UL, 3UL), ~0UL);
  EXPECT_TRUE(reduced<__int128_t>("MPI_INTEGER16", sum, ~0UL, 1) == __int128_t{1} << 64);
  EXPECT_EQ(reduced("MPI_INT", bit_and, 12, 10), 8);
  EXPECT_EQ(reduced("MPI_INT", bit_or, 12, 10), 14);
  EXPECT_EQ(reduced("MPI_INT", bit_xor, 12, 10), 6);
}

TEST(Kernels, AnyValueButZeroIsTrue) {
  for (const int to : {0, 2, -1}) {
    for (const int from : {0, 4, -1}) {
      EXPECT_EQ(reduced("MPI_LOGICAL", logical_and, to, from), to && from);
      EXPECT_EQ(reduced("MPI_LOGICAL", logical_or, to, from), to || from);
      EXPECT_EQ(reduced("MPI_INT", logical_xor, to, from), !to != !from);
    }
  }
}

TEST(Kernels, RealsOfEveryWidth) {
  using Number = std::complex<double>;
  EXPECT_EQ(reduced<Number>("MPI_COMPLEX16", product, {1, 2}, {3, 4}), Number(-5, 10));
  EXPECT_EQ(reduced<Number>("MPI_COMPLEX16", sum, {1, 2}, {3, 4}), Number(4, 6));
  EXPECT_EQ(reduced("MPI_LONG_DOUBLE", sum, 1.0L, 0x1p-63L) - 1, 0x1p-63L);
  EXPECT_TRUE(reduced<Quad>("MPI_REAL16", sum, 1, 0x1p-100) - 1 == 0x1p-100);
  if (named("MPI_REAL2").supports(sum)) {
    EXPECT_EQ(reduced<std::uint16_t>("MPI_REAL2", sum, 0x3c00, 0x4000), 0x4200) << "1 + 2 = 3";
  }
}

TEST(Kernels, BFloat16RoundsToEven) {
  const auto result = [](Operation operation, std::uint16_t first, std::uint16_t second) {
    return reduced<std::uint16_t>("MPIX_BFLOAT16", operation, first, second);
  };
  EXPECT_EQ(result(sum, 0x3f80, 0x4000), 0x4040) << "1 + 2 = 3";
  EXPECT_EQ(result(sum, 0x4380, 0x3f80), 0x4380) << "256 + 1 = 256";
  EXPECT_EQ(result(sum, 0x4381, 0x3f80), 0x4382) << "258 + 1 = 260";
  EXPECT_EQ(result(product, 0x7f7f, 0x4000), 0x7f80) << "an overflow is infinite";
  EXPECT_GT(result(sum, 0x7fff, 0x3f80) & 0x7fff, 0x7f80) << "a NaN stays one";
  EXPECT_EQ(result(min, 0xbf80, 0xc000), 0xc000) << "-2 < -1";
  EXPECT_EQ(result(max, 0xbf80, 0x3f80), 0x3f80) << "1 > -1";
}

TEST(Kernels, ATieGoesToTheLowerLocation) {
  using Pair = Located<double, int>;
  EXPECT_EQ(reduced<Pair>("MPI_DOUBLE_INT", max_location, {1, 7}, {2, 9}).location, 9);
  EXPECT_EQ(reduced<Pair>("MPI_DOUBLE_INT", min_location, {1, 7}, {2, 3}).location, 7);
  EXPECT_EQ(reduced<Pair>("MPI_DOUBLE_INT", max_location, {2, 7}, {2, 9}).location, 7);
  EXPECT_EQ(reduced<Pair>("MPI_DOUBLE_INT", min_location, {2, 7}, {2, 3}).location, 3);
}

/// Zeros, which the logical operations need, and both signs, but no infinity in any real.
Bytes operands(std::mt19937 &generator, const Datatype &type, std::int64_t count) {
  Bytes bytes(count * type.extent() + 2);
  for (std::byte &byte : bytes) byte = std::byte(generator() & 0xbf);
  for (std::int64_t index = 0; index < count; ++index) {
    if (generator() % 3 == 0)
      std::fill_n(&bytes[1 + index * type.extent()], type.extent(), std::byte{});
  }
  return bytes;
}

void expect_dense_matches_scalar(const Datatype &type, Operation operation) {
  std::mt19937 generator(1);
  const std::int64_t extent = type.extent();
  for (const std::int64_t count : {0L, 1L, 3L, 128 / extent, 511 / extent}) {
    for (const bool is_aliased : {false, true}) {
      Bytes actual = operands(generator, type, count);
      const Bytes from = is_aliased ? actual : operands(generator, type, count);
      Bytes expected = actual;
      for (std::int64_t at = 1; at <= count * extent; at += extent) {
        scalar_kernel(type.element(), operation)(&expected[at], &from[at]);
      }
      dense_kernel(type.element(), operation)(&actual[1], is_aliased ? &actual[1] : &from[1],
                                              count);
      EXPECT_TRUE(actual == expected)
          << name(operation) << " of " << count << " " << type.description();
    }
  }
}

TEST(Kernels, VectorsAgreeWithScalarsOnEveryInstructionSet) {
  for (int set = 0; set <= static_cast<int>(best_instruction_set()); ++set) {
    choose_reduction_kernels(static_cast<InstructionSet>(set));
    for (int index = 0; index < predefined_index_limit; ++index) {
      const Datatype *type = predefined_at(index);
      // Random bytes are no valid long double, whose padding is also not defined.
      if (type == nullptr || type->description().find("LONG_DOUBLE") != std::string::npos) continue;
      for (int number = 0; number < operation_count; ++number) {
        const auto operation = static_cast<Operation>(number);
        if (type->supports(operation)) expect_dense_matches_scalar(*type, operation);
      }
    }
  }
}

}  // namespace
}  // namespace transom::datatype::model
