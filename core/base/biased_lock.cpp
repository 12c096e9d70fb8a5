#include "base/biased_lock.hpp"

#include <algorithm>

#include "base/membarrier.hpp"
#include "base/threads.hpp"

namespace transom {

void BiasedLock::lock_without_bias() {
  fallback_.lock();
  enter_without_bias();
}

bool BiasedLock::try_lock_without_bias() {
  if (!fallback_.try_lock()) return false;
  enter_without_bias();
  return true;
}

void BiasedLock::enter_without_bias() {
  if (bias_.load(std::memory_order_relaxed) != nullptr) {
    bias_ = nullptr;
    membarrier::fence(membarrier::Scope::own_threads);
    spin_until([this] { return !is_held_by_bias_.load(std::memory_order_acquire); });
    needed_streak_ = std::min(2 * needed_streak_, longest_streak);
  }
  is_held_without_bias_ = true;
  if (last_holder_ != &thread_) streak_ = 0;
  last_holder_ = &thread_;
  if (++streak_ == needed_streak_ && (favourite_ == nullptr || favourite_ == &thread_) &&
      !is_library_thread() && membarrier::is_available()) {
    favourite_ = &thread_;
    bias_.store(&thread_, std::memory_order_relaxed);
  }
}

}  // namespace transom
