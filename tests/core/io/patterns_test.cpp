#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "../datatype/model.hpp"
#include "datatype/constructors.hpp"
#include "datatype/excerpt.hpp"
#include "datatype/runs.hpp"
#include "datatype/signature.hpp"
#include "io/pattern.hpp"
#include "io/view.hpp"

namespace transom::io {
namespace {

using namespace datatype::model;
using datatype::Datatype;
using Offsets = std::vector<std::int64_t>;

/// Of each byte of the stream.
Offsets offsets_in(const Type &type, std::int64_t count) {
  Offsets offsets;
  for (std::int64_t instance = 0; instance < count; ++instance) {
    for (const Entry &entry : type.entries) {
      for (std::int64_t byte = 0; byte < entry.size; ++byte) {
        offsets.push_back(instance * type.extent() + entry.displacement + byte);
      }
    }
  }
  return offsets;
}

Offsets offsets_in(const Datatype &type) {
  Offsets offsets;
  datatype::all_runs(type, 1, [&](std::int64_t offset, std::int64_t length) {
    for (std::int64_t byte = 0; byte < length; ++byte) offsets.push_back(offset + byte);
    return true;
  });
  return offsets;
}

Type type_with_data() {
  while (true) {
    Type type = random_type(nullptr);
    if (type.size() > 0 && type.size() <= 600) return type;
  }
}

bool strictly_ascend(const Offsets &offsets) {
  return std::adjacent_find(offsets.begin(), offsets.end(), std::greater_equal()) == offsets.end();
}

TEST(Excerpt, CoversAStretchOfTheStream) {
  check([] {
    const Type type = type_with_data();
    const Offsets all = offsets_in(type, 4);
    const std::int64_t first = pick(0, std::ssize(all) - 1);
    const std::int64_t bytes = pick(1, std::ssize(all) - first);
    const std::int64_t shift = pick(-100, 100);
    Offsets expected(all.begin() + first, all.begin() + first + bytes);
    for (std::int64_t &offset : expected) offset += shift;
    const auto part = datatype::excerpt(*type.real, first, bytes, shift);
    require(offsets_in(*part) == expected, "it has those bytes");
    require(part->true_lower_bound() == std::ranges::min(expected), "it knows its first byte");
    require(part->true_upper_bound() == std::ranges::max(expected) + 1, "it knows its last byte");
    require(datatype::displacement_at(*type.real, first) == all[first], "one byte is found");
  });
}

TEST(Signature, IsWalkedFromAnyPrimitive) {
  check([] {
    const Type type = type_with_data();
    const std::int64_t count = std::ssize(type.entries);
    std::int64_t next = pick(0, 2 * count);
    const std::int64_t end = next + pick(0, 2 * count);
    for_each_run(*type.real->map().signature, next, end - next,
                 [&](const datatype::Signature &primitive, std::int64_t run) {
                   for (; run > 0; --run) {
                     require(primitive.size == type.entries[next++ % count].size, "sizes match");
                   }
                 });
    require(next == end, "it visits as many as were asked for");
  });
}

TEST(Pattern, MatchesTheBytes) {
  check([] {
    const Type type = type_with_data();
    const Offsets offsets = offsets_in(type, 1);
    std::int64_t runs = 1;
    Fingerprint sum;
    const std::int64_t shift = pick(0, 1LL << 50) - std::ranges::min(offsets);
    for (std::size_t index = 0; index < offsets.size(); ++index) {
      if (index > 0 && offsets[index] != offsets[index - 1] + 1) ++runs;
      sum.merge(Fingerprint::of({offsets[index] + shift, offsets[index] + shift + 1}));
    }
    const Pattern pattern = pattern_of(*type.real);
    require(pattern.runs == runs, "it counts the runs");
    require(pattern.is_disjoint == strictly_ascend(offsets), "it sees overlap and disorder");
    if (!pattern.is_disjoint) return;
    require(pattern.is_ascending, "what is disjoint ascends");
    require(Fingerprint::of(*datatype::excerpt(*type.real, 0, type.size(), shift)) == sum,
            "the fingerprint is the sum of the bytes'");
    const Fingerprint span = Fingerprint::of({offsets.front() + shift, offsets.back() + shift + 1});
    require((sum == span) == (runs == 1), "only a run has a span's fingerprint");
  });
}

TEST(View, FindsPositionsAndOffsets) {
  check([] {
    Type type = type_with_data();
    while (!strictly_ascend(offsets_in(type, 2)) || type.true_bounds().first < 0) {
      type = type_with_data();
    }
    const std::int64_t displacement = pick(0, 50);
    const View view(displacement, datatype::byte_type(), type.real, true);
    const Offsets offsets = offsets_in(type, 4);
    const std::int64_t offset = pick(-displacement, offsets.back());
    const std::int64_t position = std::ranges::lower_bound(offsets, offset) - offsets.begin();
    require(view.is_ordered(0, std::ssize(offsets)), "it is ordered");
    require(view.position_of(displacement + offset, 0, std::ssize(offsets)) == position,
            "an offset leads to the next position");
    require(view.end_position(displacement + offset) == position, "so does the end of a file");
    require(view.offset_of(position) == displacement + offsets[position], "and back");
  });
}

}  // namespace
}  // namespace transom::io
