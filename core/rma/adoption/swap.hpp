#pragma once

#include <cstdint>
#include <optional>

#include "rma/adoption/idle_threads.hpp"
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

/// Keeps stores away from some pages while it lives, by the first means that this process has.
/// It needs the engine lock.
class Exclusion {
 public:
  enum class Means {
    /// No other thread of the program exists, or can wake.
    sole_runner,
    write_guard,
    none,
  };

  Exclusion(Pages pages, Nanoseconds patience);
  Means means() const { return means_; }

 private:
  Means means_ = Means::none;
  std::optional<IdleThreads> idle_threads_;
};

/// Moves private pages into the host's file, a step at a time so that they are never all held
/// twice. If it stops early, the outcome says why, and the steps before remain shared.
Outcome make_shared(Pages pages, const Exclusion &exclusion);

/// Replaces a shared mapping of the file at `offset` with private memory. Returns false if that
/// memory is not anonymous but a private mapping of the file, the one swap that needs no exclusion.
bool make_private(Pages pages, std::uint64_t offset, int protection, Traits traits,
                  const Exclusion &exclusion);

}  // namespace transom::rma::adoption
