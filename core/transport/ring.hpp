#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "base/waiting.hpp"
#include "transport/message.hpp"

namespace transom::transport {

/// A queue in shared memory with many writers and one reader. It starts as zeros. A fragment takes
/// one cell, and space in a second ring if its payload does not fit there.
class Ring {
 public:
  static constexpr std::uint32_t max_payload = 32 << 10;

  struct Label {
    std::uint32_t source : 21;
    std::uint32_t protocol : 3;
    std::uint32_t is_last : 1;
    std::uint32_t header_bytes : 7;
  };

  static_assert(protocol_count <= 8);

  struct alignas(2 * cache_line) Cell {
    /// One more than the cell's position, once it is written.
    std::atomic<std::uint32_t> stamp;
    Label label;
    std::uint32_t payload_bytes;
    std::uint32_t bulk_end;
    std::array<std::byte, 240> body;
  };

  /// Counts cells and cache lines of bulk space, both modulo 2^32.
  struct alignas(8) Position {
    std::uint32_t cells;
    std::uint32_t lines;
  };

  /// Null if there is no room. Otherwise `end` is the position just past the cell. This is a full
  /// fence, so a reader that is going to sleep either sees the claim or is seen by the writer.
  Cell *claim(std::uint32_t header_bytes, std::uint32_t payload_bytes, Position &end) {
    const std::uint32_t lines = bulk_lines(header_bytes, payload_bytes);
    Position tail = tail_.load(std::memory_order_relaxed);
    do {
      // A payload never wraps around the end of the bulk space.
      const std::uint32_t left = bulk_capacity - tail.lines % bulk_capacity;
      end = {tail.cells + 1, tail.lines + lines + (lines > left ? left : 0)};
      if (!fits(end, known_head_.load(std::memory_order_acquire))) {
        const Position head = released_.load(std::memory_order_acquire);
        known_head_.store(head, std::memory_order_release);
        if (!fits(end, head)) return nullptr;
      }
    } while (!tail_.compare_exchange_weak(tail, end));
    // The reader spins on the next cell at most, so the one after is ours to fetch.
    __builtin_prefetch(&cells_[(tail.cells + 2) % cell_capacity], 1);
    return &cells_[tail.cells % cell_capacity];
  }

  std::byte *payload(Cell &cell, std::uint32_t header_bytes, std::uint32_t payload_bytes,
                     std::uint32_t bulk_end) {
    const std::uint32_t lines = bulk_lines(header_bytes, payload_bytes);
    if (lines == 0) return &cell.body[header_bytes];
    return &bulk_[(bulk_end - lines) % bulk_capacity * cache_line];
  }

  /// After a fragment, for a writer whose next is probably as long. The reader has those lines in
  /// its cache from their last use, and taking them back later would delay the next stamp.
  void prefetch_bulk(std::uint32_t bulk_end, std::uint32_t payload_bytes) {
    if (payload_bytes <= sizeof(Cell::body) || payload_bytes > most_prefetched_bytes) return;
    for (std::uint32_t line = 0; line * cache_line < payload_bytes; ++line)
      __builtin_prefetch(&bulk_[(bulk_end + line) % bulk_capacity * cache_line], 1);
  }

  /// The oldest cell, or null if it is not written yet.
  Cell *front() {
    const std::uint32_t head = head_.load(std::memory_order_relaxed).cells;
    Cell &cell = cells_[head % cell_capacity];
    return cell.stamp.load(std::memory_order_acquire) == head + 1 ? &cell : nullptr;
  }

  void pop(const Cell &cell) {
    const Position head{cell.stamp.load(std::memory_order_relaxed), cell.bulk_end};
    const bool frees_bulk = head.lines != head_.load(std::memory_order_relaxed).lines;
    __builtin_prefetch(&cells_[head.cells % cell_capacity]);
    head_.store(head, std::memory_order_release);
    if (frees_bulk || head.cells % cells_per_release == 0)
      released_.store(head, std::memory_order_release);
  }

  /// Changes as the reader makes room.
  std::uint32_t released_cells() const { return released_.load(std::memory_order_relaxed).cells; }

  bool has_claims() const { return tail_.load().cells != head_.load().cells; }

  /// Whether the reader is done with all cells before this count.
  bool has_passed(std::uint32_t cells) const {
    return cells - head_.load(std::memory_order_acquire).cells - 1 >= cell_capacity;
  }

 private:
  static constexpr std::uint32_t cell_capacity = 512;
  /// More would keep the writer waiting for its prefetches.
  static constexpr std::uint32_t most_prefetched_bytes = 2 << 10;
  static constexpr std::uint32_t cells_per_release = 64;
  static constexpr std::uint32_t bulk_capacity = (512 << 10) / cache_line;

  static std::uint32_t bulk_lines(std::uint32_t header_bytes, std::uint32_t payload_bytes) {
    if (header_bytes + payload_bytes <= sizeof(Cell::body)) return 0;
    return (payload_bytes + cache_line - 1) / cache_line;
  }

  /// Signed, since a writer's idea of the tail can be older than the head.
  static bool fits(Position end, Position head) {
    return static_cast<std::int32_t>(end.cells - head.cells) <= std::int32_t{cell_capacity} &&
           static_cast<std::int32_t>(end.lines - head.lines) <= std::int32_t{bulk_capacity};
  }

  alignas(2 * cache_line) std::atomic<Position> tail_;
  /// The writers' copy of released_.
  std::atomic<Position> known_head_;
  alignas(2 * cache_line) std::atomic<Position> head_;
  /// The head as writers see it. It moves in steps, since one that waits for room keeps reading it.
  alignas(2 * cache_line) std::atomic<Position> released_;
  std::array<Cell, cell_capacity> cells_;
  std::array<std::byte, bulk_capacity * cache_line> bulk_;
};

}  // namespace transom::transport
