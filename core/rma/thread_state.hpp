#pragma once

#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"

namespace transom::rma {

struct ThreadState {
  /// Whether an operation has stored to mapped memory since the last fence.
  bool has_stored;
  /// Its last lock went as a message, and may not have been granted.
  bool has_unconfirmed_lock;
  /// How many more flushes may go by without a poll.
  std::uint8_t quick_flushes;
  /// What it last read without changing it, now and at the last such poll.
  const void *last_read;
  const void *polled_read;
};

[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadState this_thread{};

/// A loop of flushes may be all that a rank does for a long time, so now and then one must serve
/// other ranks. Returns false when that is due.
inline bool count_quick_flush() {
  if (this_thread.quick_flushes == 0) return false;
  --this_thread.quick_flushes;
  return true;
}

/// Makes this thread's mapped operations complete at their targets.
inline void complete_mapped_operations() {
#if defined(__x86_64__)
  // Loads stay in order here, so only a store needs the fence.
  if (!this_thread.has_stored) return;
  this_thread.has_stored = false;
#endif
  full_fence();
}

}  // namespace transom::rma
