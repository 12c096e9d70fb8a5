#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "datatype/buffer.hpp"

// Random types, each with its type map spelt out entry by entry as the standard defines it.
namespace transom::datatype::model {

using Bytes = std::vector<std::byte>;

/// Runs a property, which draws its case with pick() and states what it expects with require().
void check(const std::function<void()> &property);
/// From least to most, both included.
std::int64_t pick(std::int64_t least, std::int64_t most);
void require(bool condition, const char *claim);

const Datatype &named(std::string_view name);

struct Entry {
  std::int64_t displacement;
  std::int64_t size;
};

struct Type {
  DatatypePtr real;
  std::vector<Entry> entries;
  std::optional<Span> markers;
  /// The upper bound of each part.
  std::vector<std::int64_t> ends{};

  Span true_bounds() const;
  Span bounds() const;
  std::int64_t extent() const { return bounds().end - bounds().first; }
  std::int64_t size() const;
};

/// Committed. Made of one basic type, or of a mixture if that is null.
Type random_type(const Datatype *basic);
/// The same shape as a vector of `count` blocks, each of `length` instances, with gaps between.
Type spaced(std::int64_t count, std::int64_t length, const Datatype &basic);

/// Instances of a type in memory of their own, at any alignment, amid random bytes.
class Memory {
 public:
  Memory(const Type &type, std::int64_t count);

  Buffer buffer() { return buffer_as(*type_); }
  Buffer buffer_as(const Datatype &type) { return {bytes.data() + base_, count_, type}; }
  std::int64_t size() const { return std::ssize(places_); }
  /// Two entries share a byte, so what a write leaves is not defined.
  bool overlaps() const;
  Bytes read(std::int64_t offset, std::int64_t length) const;
  /// All the memory, as it should be after this write to the packed stream.
  Bytes after_writing(std::int64_t offset, const Bytes &data) const;

  Bytes bytes;

 private:
  DatatypePtr type_;
  std::int64_t count_;
  std::int64_t base_ = 0;
  /// The index in `bytes` of each byte of the packed stream.
  std::vector<std::int64_t> places_;
};

Bytes random_bytes(std::int64_t count);

}  // namespace transom::datatype::model
