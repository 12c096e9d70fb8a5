#pragma once

#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"
#include "comm/shared_barrier.hpp"
#include "memory/export_record.hpp"
#include "rma/queue_lock.hpp"
#include "rma/stripes.hpp"

// What a rank keeps in shared memory for each window. All of it starts as zeros.
namespace transom::rma {

using memory::Range;
using RegionRecord = memory::ExportRecord;

struct alignas(cache_line) NotificationCounter {
  std::atomic<std::int64_t> value;
};

/// The lock's seats follow it, and then a counter of posts for each neighbour.
struct Control {
  alignas(2 * cache_line) QueueLock lock;
  alignas(2 * cache_line) Stripes stripes;
  /// Of the window's one region, unless it is dynamic.
  RegionRecord record;
  /// How many origins have called MPI_Win_complete on this rank.
  alignas(2 * cache_line) std::atomic<std::uint32_t> completions;

  /// Used at the first rank of each host only.
  comm::SharedBarrier::Counters barrier;
  /// How many ranks have left the window's last barrier.
  alignas(2 * cache_line) std::atomic<std::uint32_t> departures;
  /// How many other ranks keep this one's memory past the end of the window.
  std::atomic<std::uint32_t> leases;
  /// The owner sets it before any other rank sees the block.
  int neighbour_count;

  /// The owner's server sits there for the origins that cannot reach the lock.
  static constexpr int proxy_seat = 0;
  static int seat_of(int neighbour) { return neighbour + 1; }
  static int neighbour_in(int seat) { return seat - 1; }

  LockQueue lock_queue() { return {lock, seats()}; }
  /// How many times a neighbour has posted to this rank.
  std::atomic<std::uint32_t> &posts_from(int neighbour) {
    return reinterpret_cast<std::atomic<std::uint32_t> *>(seats() + neighbour_count + 1)[neighbour];
  }
  static std::size_t size_for(std::size_t neighbours) {
    return sizeof(Control) + (neighbours + 1) * sizeof(Seat) + neighbours * sizeof(std::uint32_t);
  }

 private:
  Seat *seats() { return reinterpret_cast<Seat *>(this + 1); }
};

}  // namespace transom::rma
