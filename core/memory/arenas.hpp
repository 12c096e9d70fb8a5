#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "memory/free_space.hpp"
#include "memory/pages.hpp"

namespace transom::memory {

/// Blocks of shared pages for MPI_Alloc_mem, cut from a few large mappings. To the program they are
/// private memory, so each mapping is a piece of the ledger. One thread at a time may use it.
class Arenas {
 public:
  /// Nothing if shared memory cannot be had or spared.
  std::optional<Pages> take(std::uint64_t size, std::uint64_t alignment);
  void give(Pages block);

 private:
  struct Arena {
    Pages pages;
    std::uint64_t offset;
    std::uint64_t taken_bytes;
  };

  Arena &arena_of(Pages block);
  std::optional<Pages> take_spare(std::uint64_t size, std::uint64_t alignment);
  bool add_arena(std::uint64_t least_size);
  void share_again(Pages block);
  void release(Pages block);

  /// By their end.
  std::map<std::uint64_t, Arena> arenas_;
  std::uint64_t total_bytes_ = 0;
  FreeSpace space_;
  /// Freed blocks that keep their pages, since programs use the call like malloc. Oldest first.
  std::deque<Pages> spare_;
  std::uint64_t spare_bytes_ = 0;
};

}  // namespace transom::memory
