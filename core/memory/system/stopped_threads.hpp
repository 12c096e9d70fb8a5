#pragma once

#include <cstdint>
#include <span>

#include "base/function_ref.hpp"
#include "memory/pages.hpp"

namespace transom::memory {

struct StoppedThread {
  int id;
  /// One that it was about to receive.
  int signal;
  bool is_stopped;
  std::uint64_t control_block;
};

using StoppedThreads = std::span<const StoppedThread>;

/// Once, with no lock held. Until then with_threads_stopped() refuses.
void prepare_to_stop_threads();

/// Stops every thread of the process, this one too, and runs the work in a helper process that
/// shares its memory and descriptors. No thread can tell, but by the clock. Returns null, or why
/// the work did not run.
///
/// The caller blocks all signals, and only one calls at a time. A stopped thread may hold any lock,
/// so the work must not allocate, lock or throw. `unblock` runs while some threads have yet to
/// stop, but none can return from the kernel.
const char *with_threads_stopped(FunctionRef<void(StoppedThreads)> work,
                                 FunctionRef<void()> unblock);

/// For the work: where a thread will go on.
std::uint64_t next_instruction_of(const StoppedThread &thread);

}  // namespace transom::memory
