#pragma once

#include <mpi.h>

#include <atomic>

namespace transom::shim {

inline std::atomic<MPIX_Wait_hook_function *> wait_hook{nullptr};

/// Call this when a shortcut has declined, before anything that may wait or take a lock.
inline void run_wait_hook() {
  if (auto *const hook = wait_hook.load(std::memory_order_acquire)) hook();
}

}  // namespace transom::shim
