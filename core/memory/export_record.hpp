#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "base/waiting.hpp"

namespace transom::memory {

/// Bytes first..end of a window. In a dynamic window they are addresses.
struct Range {
  std::int64_t first = 0;
  std::int64_t end = 0;

  bool operator==(const Range &) const = default;
  bool is_empty() const { return end <= first; }
  bool contains(Range other) const { return first <= other.first && other.end <= end; }
  std::int64_t size() const { return end - first; }
};

/// The parts of a region that other processes may map, in order.
struct Mappable {
  static constexpr std::size_t most_parts = 13;

  /// Where the window's byte 0 would lie in the owner's file.
  std::uint64_t file_origin = 0;
  std::uint64_t count = 0;
  std::array<Range, most_parts> ranges{};

  std::span<const Range> parts() const { return {ranges.data(), count}; }
};

/// Tells the processes of a host what they may map of one region. It lies in shared memory, and
/// starts as zeros. It is a sequence lock, so the owner never waits for a reader.
class alignas(cache_line) ExportRecord {
 public:
  struct Snapshot {
    std::uint64_t version;
    /// Empty while the owner is writing.
    Mappable mappable;
  };

  /// Changes with the rest, so one load shows that a cached route still holds.
  const std::atomic<std::uint64_t> &version() const { return version_; }
  /// Which attachment the record describes; zero after a detach. Load it after read().
  std::uint64_t serial() const { return serial_.load(); }
  Snapshot read() const;
  /// For the owner, one thread at a time.
  void write(std::uint64_t serial, const Mappable &mappable);

  /// For a reader that gives the program a pointer: what it reads next stays shared while the
  /// region lives.
  void keep() { is_kept_ = true; }
  bool is_kept() const { return is_kept_; }

 private:
  std::atomic<std::uint64_t> version_;
  std::atomic<std::uint64_t> serial_;
  std::atomic<bool> is_kept_;
  std::array<std::atomic<std::uint64_t>, sizeof(Mappable) / 8> words_;
};

}  // namespace transom::memory
