#include "model.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <random>

#include "datatype/constructors.hpp"
#include "datatype/instruction_set.hpp"

namespace transom::datatype::model {
namespace {

constexpr int cases = 400;
constexpr std::int64_t most_entries = 600;

void append(Type &to, std::int64_t displacement, std::int64_t count, const Type &part) {
  const std::int64_t extent = part.extent();
  const std::int64_t end = part.bounds().end;
  for (std::int64_t index = 0; index < count; ++index, displacement += extent) {
    for (const Entry &entry : part.entries) {
      to.entries.push_back({entry.displacement + displacement, entry.size});
    }
    if (!part.entries.empty()) to.ends.push_back(end + displacement);
    if (!part.markers) continue;
    const Span moved{part.markers->first + displacement, part.markers->end + displacement};
    if (!to.markers) to.markers = moved;
    to.markers =
        Span{std::min(to.markers->first, moved.first), std::max(to.markers->end, moved.end)};
  }
}

Type basic_type(const Datatype *basic) {
  const char *const names[] = {"MPI_CHAR", "MPI_SHORT", "MPI_INT", "MPI_DOUBLE", "MPI_SHORT_INT"};
  const Datatype &type = basic != nullptr ? *basic : named(names[pick(0, 4)]);
  Type result{type.shared_from_this(), {{0, type.size()}}, {}};
  if (type.element() == Element::short_int) result.entries = {{0, 2}, {4, 4}};
  if (type.element() == Element::double_int) result.entries = {{0, 8}, {8, 4}};
  return result;
}

/// Mostly few, and sometimes enough to leave the paths for short rows.
std::int64_t pick_count(const Type &part, std::int64_t already = 1) {
  const std::int64_t most = most_entries / std::max<std::int64_t>(already * part.entries.size(), 1);
  const std::int64_t count = pick(0, 30) == 0 ? 0 : pick(1, pick(0, 3) == 0 ? 80 : 4);
  return std::min(count, std::max<std::int64_t>(most, 1));
}

std::int64_t pick_gap() { return pick(0, 1) * pick(0, 24); }

Type vector_of(std::int64_t count, std::int64_t length, std::int64_t stride, const Type &part) {
  Type result{strided(count, length, stride, *part.real), {}, {}};
  for (std::int64_t index = 0; index < count; ++index) append(result, index * stride, length, part);
  return result;
}

Type nested(const Datatype *basic, int depth);

Type random_list(const Type &first, const Datatype *basic, int depth) {
  std::vector<Type> parts{first};
  if (pick(0, 1) == 0) parts.push_back(nested(basic, depth));
  const std::int64_t count = pick_count(first);
  const std::int64_t fixed_length = pick(0, 2);
  const bool is_backwards = pick(0, 3) == 0;
  Composer composer;
  Type result;
  std::int64_t edge = pick(-8, 8);
  for (std::int64_t index = 0; index < count && std::ssize(result.entries) < most_entries;
       ++index) {
    const Type &part = parts[pick(0, std::ssize(parts) - 1)];
    const std::int64_t length = fixed_length > 0 ? fixed_length : pick_count(part, count);
    Type block;
    append(block, 0, length, part);
    const Span span = block.true_bounds();
    const std::int64_t displacement = edge - (is_backwards ? span.end : span.first);
    edge += (is_backwards ? -1 : 1) * (span.end - span.first + pick_gap());
    composer.add(displacement, length, *part.real);
    append(result, displacement, length, part);
  }
  result.real = composer.finish();
  return result;
}

Type nested(const Datatype *basic, int depth) {
  if (depth == 0) return basic_type(basic);
  Type part = nested(basic, depth - 1);
  const std::int64_t form = pick(0, 4);
  if (form == 0) {
    const Span data = part.true_bounds();
    const std::int64_t first = pick(-8, 8);
    const std::int64_t extent =
        pick(0, 5) == 0 ? pick(-16, 16) : data.end - data.first + pick_gap();
    return {resized(*part.real, first, extent), part.entries, Span{first, first + extent}};
  }
  if (form > 2) return random_list(part, basic, depth - 1);
  const std::int64_t length = pick_count(part);
  const std::int64_t stride = length * std::abs(part.extent()) + pick_gap();
  return vector_of(pick_count(part, length), length, pick(0, 3) == 0 ? -stride : stride, part);
}

}  // namespace

void check(const std::function<void()> &property) {
  const auto configured = rc::detail::configuration().testParams;
  auto parameters = configured;
  parameters.maxSuccess = std::max(configured.maxSuccess, cases);
  const auto result = rc::detail::checkTestable(
      [&] {
        const auto set =
            static_cast<InstructionSet>(pick(0, static_cast<int>(best_instruction_set())));
        choose_copy_kernels(set);
        choose_reduction_kernels(set);
        property();
      },
      rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

std::int64_t pick(std::int64_t least, std::int64_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

void require(bool condition, const char *claim) {
  if (!condition) RC_FAIL(claim);
}

const Datatype &named(std::string_view name) {
  for (int index = 0; index < predefined_index_limit; ++index) {
    const Datatype *type = predefined_at(index);
    if (type != nullptr && type->description() == name) return *type;
  }
  throw std::invalid_argument(std::string(name));
}

Span Type::true_bounds() const {
  if (entries.empty()) return {};
  Span span{INT64_MAX, INT64_MIN};
  for (const Entry &entry : entries) {
    span.first = std::min(span.first, entry.displacement);
    span.end = std::max(span.end, entry.displacement + entry.size);
  }
  return span;
}

Span Type::bounds() const {
  if (markers) return *markers;
  std::int64_t alignment = 1;
  for (const Entry &entry : entries) alignment = std::max(alignment, entry.size);
  Span span = true_bounds();
  for (const std::int64_t end : ends) span.end = std::max(span.end, end);
  while ((span.end - span.first) % alignment != 0) ++span.end;
  return span;
}

std::int64_t Type::size() const {
  std::int64_t total = 0;
  for (const Entry &entry : entries) total += entry.size;
  return total;
}

Type random_type(const Datatype *basic) {
  Type type = nested(basic, static_cast<int>(pick(0, 4)));
  type.real->commit();
  return type;
}

Type spaced(std::int64_t count, std::int64_t length, const Datatype &basic) {
  Type type = vector_of(count, length, length * basic.extent() + pick(1, 9), basic_type(&basic));
  type.real->commit();
  return type;
}

Memory::Memory(const Type &type, std::int64_t count) : type_(type.real), count_(count) {
  Type all;
  append(all, 0, count, type);
  const Span span = all.true_bounds();
  const std::int64_t margin = pick(64, 127);
  base_ = margin - span.first;
  bytes = random_bytes(span.end - span.first + 2 * margin);
  for (const Entry &entry : all.entries) {
    for (std::int64_t at = 0; at < entry.size; ++at)
      places_.push_back(base_ + entry.displacement + at);
  }
}

bool Memory::overlaps() const {
  std::vector<char> is_taken(bytes.size());
  return std::any_of(places_.begin(), places_.end(), [&](auto place) { return is_taken[place]++; });
}

Bytes Memory::read(std::int64_t offset, std::int64_t length) const {
  Bytes data(length);
  for (std::int64_t at = 0; at < length; ++at) data[at] = bytes[places_[offset + at]];
  return data;
}

Bytes Memory::after_writing(std::int64_t offset, const Bytes &data) const {
  Bytes result = bytes;
  for (std::size_t at = 0; at < data.size(); ++at) result[places_[offset + at]] = data[at];
  return result;
}

Bytes random_bytes(std::int64_t count) {
  std::mt19937_64 generator(pick(0, 1 << 30));
  std::vector<std::uint64_t> words(count / 8 + 1);
  // Every byte is below 0x40, so that any real made of them is finite.
  for (std::uint64_t &word : words) word = generator() & 0x3f3f3f3f3f3f3f3f;
  const auto *first = reinterpret_cast<const std::byte *>(words.data());
  return {first, first + count};
}

}  // namespace transom::datatype::model
