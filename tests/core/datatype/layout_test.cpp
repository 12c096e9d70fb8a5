#include <gtest/gtest.h>

#include "datatype/constructors.hpp"
#include "datatype/encoding.hpp"
#include "datatype/external32.hpp"
#include "datatype/transfer.hpp"
#include "model.hpp"

namespace transom::datatype::model {
namespace {

const Layout &layout_of(const DatatypePtr &type) { return *type->map().data.layout; }

DatatypePtr doubles_at(std::initializer_list<int> indices) {
  Composer composer;
  for (const int index : indices) composer.add(8 * index, 1, named("MPI_DOUBLE"));
  return composer.finish();
}

TEST(Layout, TakesTheSimplestForm) {
  EXPECT_TRUE(layout_of(doubles_at({3, 4, 5})).is_run());

  const DatatypePtr regular = doubles_at({0, 1, 5, 6, 10, 11});
  EXPECT_EQ(layout_of(regular).steps.offsets, nullptr);
  EXPECT_EQ(layout_of(regular).steps.stride, 40);
  EXPECT_EQ(layout_of(regular).length, 16);

  const DatatypePtr longer = strided(5, 1, 120, *regular);
  EXPECT_TRUE(layout_of(longer).is_leaf());
  EXPECT_EQ(layout_of(longer).count, 15);

  EXPECT_EQ(layout_of(doubles_at({9, 2, 3, 7, 20})).length, 8) << "touching elements stay apart";

  const Slice patch[] = {{100, 64, 3}, {100, 64, 7}};
  const DatatypePtr rows = subarray(patch, named("MPI_DOUBLE"));
  EXPECT_TRUE(layout_of(rows).is_leaf());
  EXPECT_EQ(layout_of(rows).length, 512);
}

TEST(Layout, GrowsWithTheDescription) {
  DatatypePtr type = byte_type().shared_from_this();
  for (int level = 0; level < 35; ++level) {
    Composer composer;
    composer.add(0, 1, *type);
    composer.add(type->extent() + 1, 1, *resized(*type, 0, type->extent()));
    composer.add(2 * type->extent() + 3, 1, byte_type());
    type = resized(*composer.finish(), 0, 2 * type->extent() + 4);
  }
  EXPECT_EQ(type->size(), (std::int64_t{1} << 36) - 1);
  const Bytes encoded = encode(*type);
  EXPECT_LT(encoded.size(), 8000U);
  EXPECT_EQ(decode(encoded)->size(), type->size());
}

TEST(Layout, NestsWithoutLimit) {
  constexpr int levels = 100000;
  const DatatypePtr comb = strided(17, 1, 2, byte_type());
  DatatypePtr type = comb;
  for (int level = 1; level < levels; ++level) {
    Composer composer;
    composer.add(0, 1, *type);
    composer.add(34 * level, 1, level % 2 == 0 ? *comb : *strided(17, 1, 2, named("MPI_CHAR")));
    type = composer.finish();
  }
  type->commit();
  ASSERT_GT(layout_of(type).depth, levels / 2);

  Bytes memory(34 * levels);
  Bytes expected(17 * levels);
  for (int at = 0; at < 17 * levels; ++at) memory[2 * at] = expected[at] = std::byte(at % 251);
  Bytes packed(expected.size());
  pack({memory.data(), 1, *decode(encode(*type))}, 0, packed.data(), std::ssize(packed));
  EXPECT_TRUE(packed == expected);
  Bytes external(expected.size());
  pack_external({memory.data(), 1, *type}, external.data());
  EXPECT_TRUE(external == expected);
}

TEST(Layout, RefusesWhatOverflows) {
  const Datatype &real = named("MPI_DOUBLE");
  constexpr std::int64_t half = std::int64_t{1} << 62;
  EXPECT_THROW(contiguous(half / 4, real), Error);
  EXPECT_THROW(strided(3, 1, half, real), Error);
  EXPECT_THROW(strided(half, 1, 0, real), Error);
  EXPECT_THROW(resized(real, half, half), Error);
  EXPECT_THROW(span_of(*resized(real, 0, half), 3), Error);
  Composer apart;
  apart.add(-half, 1, real);
  apart.add(half, 1, real);
  EXPECT_THROW(apart.finish(), Error);
  EXPECT_EQ(contiguous(half / 4 - 1, real)->size(), INT64_MAX - 7);
}

TEST(Layout, DealsEachElementOfAnArrayToItsOwner) {
  check([] {
    Deal deals[2];
    for (Deal &deal : deals) {
      deal = {pick(1, 15), pick(1, 6), pick(1, 4), 0};
      deal.position = pick(0, deal.processes - 1);
    }
    const auto owns = [](const Deal &deal, std::int64_t index) {
      return index / deal.block % deal.processes == deal.position;
    };
    Bytes array;
    Bytes expected;
    for (std::int64_t index = 0; index < deals[0].size * deals[1].size; ++index) {
      array.push_back(std::byte(index));
      if (owns(deals[0], index % deals[0].size) && owns(deals[1], index / deals[0].size)) {
        expected.push_back(array.back());
      }
    }
    const DatatypePtr type = distributed_array(deals, byte_type());
    type->commit();
    require(type->lower_bound() == 0 && type->extent() == std::ssize(array), "bounds");
    Bytes packed(type->size());
    pack({array.data(), 1, *type}, 0, packed.data(), type->size());
    require(packed == expected, "elements");
  });
}

}  // namespace
}  // namespace transom::datatype::model
