#pragma once

#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"

namespace transom::rma {

struct ThreadState {
  /// Odd inside an AccessSection, and zero until the thread is enrolled.
  std::atomic<std::uint64_t> sections;
  /// Whether a put has stored to mapped memory since the last fence.
  bool has_stored;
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

/// Lets this thread enter sections.
void enrol_thread();

/// Covers a thread's use of a mapped route. It costs two plain stores: the rare thread that takes a
/// route away pays for the ordering, in wait_for_sections(). Nothing inside may wait for a message.
class AccessSection {
 public:
  explicit AccessSection(
      std::uint64_t sections = this_thread.sections.load(std::memory_order_relaxed))
      : before_(sections) {
    this_thread.sections.store(before_ + 1, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~AccessSection() { this_thread.sections.store(before_ + 2, std::memory_order_release); }
  AccessSection(const AccessSection &) = delete;
  AccessSection &operator=(const AccessSection &) = delete;

 private:
  std::uint64_t before_;
};

/// Whether the system has the barrier that wait_for_sections() needs.
bool can_wait_for_sections();

/// Returns once every section that could have missed this thread's earlier writes has ended.
void wait_for_sections();

/// Makes this thread's mapped operations complete at their targets.
inline void complete_mapped_operations() {
#if defined(__x86_64__)
  // Loads stay in order here, and an accumulate took effect, for every other accumulate, when its
  // locked instruction took the stripe.
  if (!this_thread.has_stored) return;
  this_thread.has_stored = false;
#endif
  full_fence();
}

}  // namespace transom::rma
