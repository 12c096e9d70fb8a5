#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"
#include "memory/export_record.hpp"
#include "rma/fair_lock.hpp"
#include "rma/stripes.hpp"

// What a rank keeps in shared memory for each window. All of it starts as zeros.
namespace transom::rma {

using memory::Range;
using RegionRecord = memory::ExportRecord;

struct alignas(cache_line) NotificationCounter {
  std::atomic<std::int64_t> value;
};

struct Control {
  alignas(2 * cache_line) FairLock lock;
  alignas(2 * cache_line) Stripes stripes;
  /// Of the window's one region, unless it is dynamic.
  RegionRecord record;
  /// How many origins have called MPI_Win_complete on this rank.
  alignas(2 * cache_line) std::atomic<std::uint32_t> completions;

  /// How many other ranks keep this one's memory past the end of the window.
  std::atomic<std::uint32_t> leases;

  // Used at the first rank of each host only.
  alignas(2 * cache_line) std::atomic<std::uint32_t> arrivals;
  alignas(2 * cache_line) std::atomic<std::uint32_t> releases;
  std::atomic<std::uint32_t> departures;
  std::array<std::atomic<std::uint32_t>, 32> barrier_rounds;

  /// How many times a target has posted to this rank. The counters follow the structure.
  std::atomic<std::uint32_t> &posts_from(int rank) {
    return reinterpret_cast<std::atomic<std::uint32_t> *>(this + 1)[rank];
  }
  static std::size_t size_for(int ranks) { return sizeof(Control) + ranks * sizeof(std::uint32_t); }
};

/// Compares counters that wrap around.
inline bool has_reached(const std::atomic<std::uint32_t> &counter, std::uint32_t goal) {
  return static_cast<std::int32_t>(counter.load() - goal) >= 0;
}

}  // namespace transom::rma
