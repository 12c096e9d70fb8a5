#include "rma/hot_parts.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace transom::rma {
namespace {

using memory::Range;

RC_GTEST_PROP(HotParts, CoverAllThatWasAddedInFewOrderedParts, ()) {
  HotParts hot;
  std::vector<Range> added;
  for (int count = *rc::gen::inRange(1, 60); count > 0; --count) {
    const std::int64_t first = *rc::gen::resize(100, rc::gen::inRange(0, 2000));
    hot.add(added.emplace_back(Range{first, first + *rc::gen::inRange(1, 40)}));
  }
  for (const Range range : added) RC_ASSERT(hot.contains(range));
  RC_ASSERT(hot.parts().size() <= memory::Mappable::most_parts);
  std::int64_t bytes = 0;
  for (std::int64_t end = -1; const Range part : hot.parts()) {
    RC_ASSERT(part.first > std::exchange(end, part.end));
    bytes += part.size();
  }
  RC_ASSERT(hot.bytes() == bytes);
}

TEST(HotParts, LeaveOutWhatLiesBetweenTwoFarWords) {
  HotParts hot;
  hot.add({1 << 30, (1 << 30) + 8});
  hot.add({0, 8});
  EXPECT_EQ(hot.bytes(), 16);
}

}  // namespace
}  // namespace transom::rma
