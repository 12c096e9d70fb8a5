#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "memory/block_pool.hpp"
#include "memory/shared_memory.hpp"
#include "rma/members.hpp"

namespace transom::rma {

/// The memory that a window made or mapped on one rank. A language with a garbage collector shares
/// it, so that its arrays stay valid after the window is freed.
struct WindowMemory {
  WindowMemory() = default;
  WindowMemory(const WindowMemory &) = delete;
  WindowMemory &operator=(const WindowMemory &) = delete;
  /// What other ranks still use is recycled later, when some window ends.
  ~WindowMemory();

  /// The memory of another rank, if loads and stores can reach it for the window's life, or null.
  std::byte *reach(const Members &members, int rank);
  /// Keeps what reach() has given for as long as this object lives.
  void lease_what_others_own(const Members &members);

  memory::SharedBlock control_block;
  /// This rank's part, or the whole segment of a shared window.
  memory::SharedMemory segment;
  /// These stand in for the two above where shared memory cannot be had.
  Mapping private_control;
  Mapping private_segment;
  /// How many ranks leave the last barrier through this control block.
  std::uint32_t expected_departures = 0;

 private:
  std::mutex mutex_;
  /// Other ranks' parts, by their place among the neighbours.
  std::map<int, memory::SharedMemory> aliases_;
  std::vector<std::shared_ptr<std::byte>> leases_;
};

}  // namespace transom::rma
