#pragma once

#include <map>
#include <memory>
#include <vector>

#include "memory/block_pool.hpp"
#include "memory/shared_memory.hpp"
#include "rma/control.hpp"

namespace transom::rma {

/// The memory that a window made or mapped on one rank. A language with a garbage collector shares
/// it, so that its arrays stay valid after the window is freed.
struct WindowMemory {
  WindowMemory() = default;
  WindowMemory(const WindowMemory &) = delete;
  WindowMemory &operator=(const WindowMemory &) = delete;
  /// What other ranks still use is recycled later, when some window ends.
  ~WindowMemory();

  /// Keeps the memory of another rank's window for as long as this object lives.
  void lease(std::shared_ptr<std::byte> owners_control);

  memory::SharedBlock control_block;
  /// This rank's part, or the whole segment of a shared window.
  memory::SharedMemory segment;
  /// Other ranks' parts, for MPI_Win_shared_query.
  std::map<int, memory::SharedMemory> aliases;
  /// How many ranks leave the last barrier through this control block.
  std::uint32_t expected_departures = 0;

 private:
  std::vector<std::shared_ptr<std::byte>> leases_;
};

}  // namespace transom::rma
