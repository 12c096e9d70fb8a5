#include "datatype/transfer.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "datatype/constructors.hpp"
#include "datatype/encoding.hpp"
#include "datatype/kernels.hpp"
#include "datatype/signature.hpp"
#include "model.hpp"

namespace transom::datatype::model {
namespace {

std::int64_t pick_instances(const Type &type) {
  const std::int64_t affordable = 12000 / (type.size() + std::abs(type.extent()) / 8 + 1);
  return pick(1, std::clamp<std::int64_t>(affordable, 1, pick(0, 1) == 0 ? 2 : 200));
}

/// All of it, half of the time.
std::int64_t pick_part(std::int64_t whole, std::int64_t unit = 1) {
  return pick(0, 1) == 0 ? whole : pick(0, whole / unit) * unit;
}

/// Another type with the same shape, or any other.
Type pick_partner(const Type &type, const Datatype *basic) {
  const std::int64_t choice = pick(0, 5);
  if (choice == 0) return type;
  if (choice == 1) return {decode(encode(*type.real)), type.entries, type.markers, type.ends};
  if (choice == 2) return spaced(pick(1, 20), pick(1, 100), basic ? *basic : byte_type());
  return random_type(basic);
}

TEST(Transfer, ReachesAllOfAColumnThatCrowdsTheCache) {
  constexpr std::int64_t stride = 128;
  const Datatype &element = named("MPI_INT64_T");
  for (const std::int64_t rows : {63, 64, 67}) {
    const DatatypePtr column = strided(rows, 1, stride * element.size(), element);
    column->commit();
    std::vector<std::int64_t> values(rows);
    std::iota(values.begin(), values.end(), 1);
    std::vector<std::int64_t> array((rows + 1) * stride);
    const Buffer to(array.data(), 1, *column);
    const Buffer from(values.data(), rows, element);
    copy(to, from, from.bytes());
    reduce(Operation::sum, to, from, from.bytes());
    std::vector<std::int64_t> expected(array.size());
    for (std::int64_t row = 0; row < rows; ++row) expected[row * stride] = 2 * values[row];
    EXPECT_EQ(array, expected);
  }
}

struct Reduction {
  const Datatype *basic;
  Operation operation;

  static Reduction pick_any() {
    const Reduction choices[] = {{&named("MPI_DOUBLE"), Operation::sum},
                                 {&named("MPI_INT"), Operation::max},
                                 {&named("MPI_BYTE"), Operation::sum},
                                 {&named("MPI_SHORT"), Operation::product},
                                 {&named("MPI_INTEGER16"), Operation::bit_xor},
                                 {&named("MPI_SHORT_INT"), Operation::min_location},
                                 {&named("MPI_DOUBLE_INT"), Operation::max_location},
                                 {&named("MPI_DOUBLE_INT"), Operation::replace}};
    return choices[pick(0, std::size(choices) - 1)];
  }

  /// One element at a time, with the scalar kernel.
  Bytes of(Bytes to, const Bytes &from) const {
    const std::int64_t size = basic->size();
    const std::int64_t hole = basic->element() == Element::short_int ? 2 : 0;
    const auto spread = [&](const std::byte *packed) {
      Bytes element(packed, packed + size);
      element.insert(element.begin() + hole, hole, std::byte{});
      return element;
    };
    for (std::size_t at = 0; at < to.size(); at += size) {
      Bytes element = spread(&to[at]);
      scalar_kernel(basic->element(), operation)(element.data(), spread(&from[at]).data());
      element.erase(element.begin() + hole, element.begin() + 2 * hole);
      std::copy(element.begin(), element.end(), &to[at]);
    }
    return to;
  }
};

TEST(Datatype, HasTheBoundsOfItsTypeMap) {
  check([] {
    const Type type = random_type(nullptr);
    const Datatype &real = *type.real;
    require(real.size() == type.size(), "size");
    require(real.lower_bound() == type.bounds().first, "lower bound");
    require(real.extent() == type.extent(), "extent");
    require(real.true_lower_bound() == type.true_bounds().first, "true lower bound");
    require(real.true_upper_bound() == type.true_bounds().end, "true upper bound");
  });
}

TEST(Datatype, CountsThePrimitivesOfAnyPrefix) {
  check([] {
    const Type type = random_type(nullptr);
    if (type.entries.empty()) return;
    const Signature &signature = *type.real->map().signature;
    const auto entry = [&](std::int64_t index) {
      return type.entries[index % type.entries.size()];
    };
    const std::int64_t count = pick(0, 3 * std::ssize(type.entries));
    std::int64_t bytes = 0;
    for (std::int64_t index = 0; index < count; ++index) bytes += entry(index).size;
    require(primitives_in(signature, bytes) == count, "primitives");
    require(bytes_of(signature, count) == bytes, "bytes");
    require(primitives_in(signature, bytes + 1).has_value() == (entry(count).size == 1), "a part");
  });
}

TEST(Transfer, PacksAndUnpacksAnyStretch) {
  check([] {
    const Type type = random_type(nullptr);
    Memory memory(type, pick_instances(type));
    const std::int64_t offset = memory.size() - pick_part(memory.size());
    const std::int64_t length = pick_part(memory.size() - offset);
    Bytes packed(length + 1, std::byte{0xff});
    pack(memory.buffer(), offset, packed.data(), length);
    require(packed.back() == std::byte{0xff}, "pack stops at the end");
    packed.pop_back();
    require(packed == memory.read(offset, length), "pack");

    if (memory.overlaps()) return;
    packed = random_bytes(length);
    const Bytes expected = memory.after_writing(offset, packed);
    unpack(memory.buffer(), offset, packed.data(), length);
    require(memory.bytes == expected, "unpack");
  });
}

TEST(Transfer, CopiesBetweenAnyTwoLayouts) {
  check([] {
    Type one = random_type(nullptr);
    Type other = pick_partner(one, nullptr);
    if (pick(0, 1) == 0) std::swap(one, other);
    Memory to(one, pick_instances(one));
    Memory from(other, pick_instances(other));
    if (to.overlaps()) return;
    const std::int64_t length = pick_part(std::min(to.size(), from.size()));
    const Bytes expected = to.after_writing(0, from.read(0, length));
    copy(to.buffer(), from.buffer(), length);
    require(to.bytes == expected, "copy");
  });
}

TEST(Transfer, CopiesBlocksOfEveryLength) {
  check([] {
    const std::int64_t length = pick(1, pick(0, 1) == 0 ? 70 : 1100);
    Memory to(spaced(3, length, byte_type()), 1);
    Memory from(spaced(3, length, byte_type()), 1);
    const Bytes expected = to.after_writing(0, from.read(0, from.size()));
    copy(to.buffer(), from.buffer(), from.size());
    require(to.bytes == expected, "copy");
  });
}

TEST(Transfer, CopiesARunLargerThanTheCaches) {
  constexpr std::int64_t length = (25 << 20) + 77;
  std::vector<std::uint64_t> source(length / 8 + 2);
  for (std::size_t index = 0; index < source.size(); index += 3) source[index] = ~index;
  const std::byte *from = reinterpret_cast<std::byte *>(source.data()) + 3;
  const auto target = std::make_unique<std::byte[]>(length + 10);
  copy({&target[5], length}, {from, length}, length);
  EXPECT_EQ(std::memcmp(&target[5], from, length), 0);
  EXPECT_EQ(target[4] | target[length + 5], std::byte{0});
  copy({&target[9], length}, {&target[5], length}, length);
  EXPECT_EQ(std::memcmp(&target[9], from, length), 0) << "the two may overlap";
}

TEST(Transfer, ReducesBetweenAnyTwoLayouts) {
  check([] {
    const Reduction reduction = Reduction::pick_any();
    Type one = random_type(reduction.basic);
    Type other = pick_partner(one, reduction.basic);
    if (pick(0, 1) == 0) std::swap(one, other);
    Memory to(one, pick_instances(one));
    Memory apart(other, pick_instances(other));
    Memory &from = pick(0, 7) == 0 ? to : apart;
    if (to.overlaps()) return;
    const std::int64_t length =
        pick_part(std::min(to.size(), from.size()), reduction.basic->size());
    const Bytes expected =
        to.after_writing(0, reduction.of(to.read(0, length), from.read(0, length)));
    reduce(reduction.operation, to.buffer(), from.buffer(), length);
    require(to.bytes == expected, "reduce");
  });
}

TEST(Transfer, ReducesAnyPackedStretch) {
  check([] {
    const Reduction reduction = Reduction::pick_any();
    const Type type = random_type(reduction.basic);
    Memory to(type, pick_instances(type));
    if (to.overlaps()) return;
    const std::int64_t offset = to.size() - pick_part(to.size(), reduction.basic->size());
    const Bytes from = random_bytes(pick_part(to.size() - offset, reduction.basic->size()));
    const Bytes expected =
        to.after_writing(offset, reduction.of(to.read(offset, std::ssize(from)), from));
    reduce_packed(reduction.operation, to.buffer(), offset, from.data(), std::ssize(from));
    require(to.bytes == expected, "reduce_packed");
  });
}

TEST(Encoding, KeepsTheLayoutAndTheBounds) {
  check([] {
    const Type type = random_type(pick(0, 1) == 0 ? nullptr : Reduction::pick_any().basic);
    const DatatypePtr decoded = decode(encode(*type.real));
    require(decoded->basic() == type.real->basic(), "basic type");
    require(decoded->size() == type.size() && decoded->extent() == type.extent(),
            "size and extent");
    require(decoded->true_lower_bound() == type.true_bounds().first, "true lower bound");
    require(decoded->true_upper_bound() == type.true_bounds().end, "true upper bound");
    Memory memory(type, pick(1, 3));
    Bytes packed(memory.size());
    pack(memory.buffer_as(*decoded), 0, packed.data(), memory.size());
    require(packed == memory.read(0, memory.size()), "packed stream");
  });
}

TEST(Encoding, DamagedBytesFailOrStayInsideTheirBounds) {
  int refused = 0;
  int used = 0;
  check([&] {
    Bytes bytes = encode(*random_type(Reduction::pick_any().basic).real);
    const std::int64_t values[] = {pick(-3, 40), INT64_MAX - pick(0, 9), INT64_MIN + pick(0, 9)};
    std::memcpy(&bytes[8 * pick(0, std::ssize(bytes) / 8 - 1)], &values[pick(0, 1) * pick(0, 2)],
                8);
    if (pick(0, 9) == 0) bytes.resize(pick(0, std::ssize(bytes)));
    DatatypePtr type;
    Span span;
    try {
      type = decode(bytes);
      span = span_of(*type, 2);
    } catch (const Error &) {
      ++refused;
      return;
    }
    constexpr std::int64_t most = 1 << 16;
    if (type->size() > most || span.end - span.first > most || span.first / most != 0) return;
    ++used;
    constexpr std::int64_t margin = 64;
    Bytes memory(span.end - span.first + 2 * margin);
    const Buffer buffer{memory.data() + margin - span.first, 2, *type};
    const Bytes ones(buffer.bytes(), std::byte{1});
    for (const Operation operation :
         {Operation::replace, Operation::sum, Operation::max_location}) {
      if (type->supports(operation))
        reduce_packed(operation, buffer, 0, ones.data(), buffer.bytes());
    }
    require(std::count(memory.begin(), memory.begin() + margin, std::byte{}) == margin, "before");
    require(std::count(memory.end() - margin, memory.end(), std::byte{}) == margin, "after");
  });
  EXPECT_GT(refused, 20);
  EXPECT_GT(used, 20);
}

}  // namespace
}  // namespace transom::datatype::model
