#pragma once

#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"

namespace transom {

/// A lock between the threads of one process. A thread of the program that takes it many times in a
/// row gains its bias, and from then on takes it with plain stores. Any other thread revokes the
/// bias with membarrier, which costs microseconds, and makes it harder to gain again.
class BiasedLock {
 public:
  constexpr BiasedLock() = default;

  void lock() {
    if (!enter_by_bias()) [[unlikely]]
      lock_without_bias();
  }
  /// It fails for the holder too, which a signal's handler may have interrupted.
  bool try_lock() {
    return !is_held_by_bias_.load(std::memory_order_relaxed) &&
           (enter_by_bias() || try_lock_without_bias());
  }
  void unlock() {
    if (is_held_without_bias_) [[unlikely]] {
      is_held_without_bias_ = false;
      return fallback_.unlock();
    }
    is_held_by_bias_.store(false, std::memory_order_release);
  }

 private:
  static constexpr std::uint32_t shortest_streak = 256;
  static constexpr std::uint32_t longest_streak = 1 << 16;

  /// Its address stands for the thread.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local char thread_ = 0;

  bool enter_by_bias() {
    if (bias_.load(std::memory_order_relaxed) != &thread_) return false;
    is_held_by_bias_.store(true, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (bias_.load(std::memory_order_acquire) == &thread_) [[likely]]
      return true;
    is_held_by_bias_.store(false, std::memory_order_release);
    return false;
  }
  void lock_without_bias();
  bool try_lock_without_bias();
  void enter_without_bias();

  std::atomic<const char *> bias_{nullptr};
  std::atomic<bool> is_held_by_bias_{false};
  bool is_held_without_bias_ = false;
  SpinLock fallback_;
  /// Only one thread ever has the bias. A second could have its flag cleared by the first, if that
  /// one were pre-empted on its way in.
  const char *favourite_ = nullptr;
  const char *last_holder_ = nullptr;
  std::uint32_t streak_ = 0;
  std::uint32_t needed_streak_ = shortest_streak;
};

}  // namespace transom
