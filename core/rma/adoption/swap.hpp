#pragma once

#include <cstdint>

#include "rma/adoption/pages.hpp"

// Changes what backs some pages, while no store to them can happen. They may hold anything,
// including the library's heap objects and the caller's own stack frames.
namespace transom::rma::adoption {

/// What the private pages were like, and are to be like again.
struct Traits {
  bool grows_down = false;
  /// For madvise, or zero.
  int advice = 0;
};

/// How stores are kept away.
enum class Exclusion {
  /// The caller is the program's only thread, and holds the engine lock.
  sole_thread,
  write_guard,
  none,
};

Exclusion available_exclusion();

/// Moves private pages into the host's file, a step at a time so that they are never all held
/// twice. If it stops early, the outcome says why, and the steps before remain shared.
Outcome make_shared(Pages pages, Exclusion exclusion);

/// Replaces a shared mapping of the file at `offset` with private memory. Returns false if that
/// memory is not anonymous but a private mapping of the file, the one swap that needs no exclusion.
bool make_private(Pages pages, std::uint64_t offset, int protection, Traits traits,
                  Exclusion exclusion);

}  // namespace transom::rma::adoption
