#pragma once

#include <mpi.h>

#include <atomic>

namespace transom::shim {

inline std::atomic<MPIX_Wait_hook_function *> wait_hook{nullptr};

/// Call this before anything that may wait, and so when a shortcut has declined.
inline void run_wait_hook() {
  if (auto *const hook = wait_hook.load(std::memory_order_acquire)) hook();
}

}  // namespace transom::shim
