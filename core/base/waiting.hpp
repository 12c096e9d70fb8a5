#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "base/function_ref.hpp"

namespace transom {

inline constexpr std::size_t cache_line = 64;

using Clock = std::chrono::steady_clock;
using Nanoseconds = std::chrono::nanoseconds;
inline constexpr Nanoseconds forever = Nanoseconds::max();

/// Tells all waiting that ranks outnumber their cores, so that spinning only delays the others.
void set_oversubscribed(bool oversubscribed);
bool is_oversubscribed();

/// Paces one wait: it spins briefly, then yields, then asks its caller to sleep.
class Backoff {
 public:
  /// A spin pays only if what is awaited may be running on another core right now.
  explicit Backoff(bool spins = !is_oversubscribed()) : may_spin_(spins) {}

  /// Lets a moment pass. False means that the caller should sleep if it can.
  bool pause();
  /// Whether the wait has outlasted what a running peer needs to answer.
  bool is_overdue() const { return yielding_ || spins_ == spins_before_overdue; }
  void reset() { *this = Backoff(may_spin_); }

 private:
  static constexpr unsigned spins_before_overdue = 40;

  bool may_spin_;
  unsigned spins_ = 0;
  bool yielding_ = false;
  Clock::time_point yielding_since_;
};

/// Where threads sleep until another thread or process rings. It works in shared memory, and
/// starts as zeros.
class Doorbell {
 public:
  /// Announces a sleep. Check the condition after this, then call sleep() or cancel().
  std::uint32_t prepare() {
    sleepers_.fetch_add(1);
    return rings_.load();
  }
  /// Returns true if the bell has rung.
  bool sleep(std::uint32_t ticket, Nanoseconds limit);
  void cancel() { sleepers_.fetch_sub(1); }

  /// Make the condition true first, by a sequentially consistent write or before a full fence.
  void ring() {
    if (has_sleepers()) [[unlikely]]
      wake_all();
  }
  bool has_sleepers() const { return sleepers_.load() != 0; }

 private:
  void wake_all();

  std::atomic<std::uint32_t> rings_{0};
  std::atomic<std::uint32_t> sleepers_{0};
};

/// For short critical sections, between threads or processes. Unlocking is a plain store.
class SpinLock {
 public:
  void lock() {
    if (held_.exchange(1, std::memory_order_acquire) != 0) [[unlikely]]
      lock_contended();
  }
  bool try_lock() {
    return held_.load(std::memory_order_relaxed) == 0 &&
           held_.exchange(1, std::memory_order_acquire) == 0;
  }
  void unlock() { held_.store(0, std::memory_order_release); }

 private:
  void lock_contended();

  std::atomic<std::uint32_t> held_{0};
};

/// For what another thread is about to do, and will ring no bell for.
void spin_until(FunctionRef<bool()> condition);

/// Compares counters that wrap around.
inline bool has_reached(const std::atomic<std::uint32_t> &counter, std::uint32_t goal) {
  return static_cast<std::int32_t>(counter.load() - goal) >= 0;
}

/// Makes this thread's stores visible before its later loads.
inline void full_fence() {
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
  // Below the stack pointer, so that the return that follows does not wait for this word.
  asm volatile("lock orl $0, -8(%%rsp)" ::: "memory", "cc");
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
}

}  // namespace transom
