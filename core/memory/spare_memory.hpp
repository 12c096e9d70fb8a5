#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "memory/shared_memory.hpp"

namespace transom::memory {

/// Freed blocks of MPI_Alloc_mem. Programs use that call like malloc, and new shared pages cost
/// three system calls and a fault each.
class SpareMemory {
 public:
  /// Four sizes to each doubling, so that a block suits many requests.
  static std::uint64_t size_for(std::uint64_t bytes) {
    if (bytes > largest_block) return bytes;
    return round_up(bytes, std::max(page_size(), std::bit_floor(bytes) / 4));
  }

  /// Empty if there is none.
  SharedMemory take(std::uint64_t size, std::uint64_t alignment) {
    const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const auto &block) {
      return block.size() == size && (address_of(block.data()) & (alignment - 1)) == 0;
    });
    if (found == blocks_.rend()) return {};
    SharedMemory block = std::move(*found);
    blocks_.erase(std::next(found).base());
    bytes_ -= size;
    return block;
  }

  /// Leaves a block that is too large with the caller.
  void keep(SharedMemory &block) {
    if (block.size() > largest_block) return;
    bytes_ += block.size();
    blocks_.push_back(std::move(block));
    while (bytes_ > most_bytes || blocks_.size() > most_blocks) {
      bytes_ -= blocks_.front().size();
      blocks_.erase(blocks_.begin());
    }
  }

 private:
  // What the C library's malloc may hold back.
  static constexpr std::uint64_t largest_block = 32 << 20;
  static constexpr std::uint64_t most_bytes = 64 << 20;
  static constexpr std::size_t most_blocks = 64;

  /// The oldest comes first.
  std::vector<SharedMemory> blocks_;
  std::uint64_t bytes_ = 0;
};

}  // namespace transom::memory
