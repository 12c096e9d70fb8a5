#pragma once

#include <cstdint>

#include "base/waiting.hpp"

namespace transom {

/// Where a profiler has asked for this thread's long waits to be added up, in nanoseconds.
[[gnu::tls_model("initial-exec")]] inline thread_local std::int64_t *wait_total = nullptr;

/// Adds the time from start() to its own end to `wait_total`, if there is one.
class WaitTimer {
 public:
  WaitTimer() = default;
  WaitTimer(const WaitTimer &) = delete;
  WaitTimer &operator=(const WaitTimer &) = delete;
  ~WaitTimer() {
    // Assigning, where a wait within this one has added, counts no time twice.
    if (total_ != nullptr) *total_ = total_before_ + Nanoseconds(Clock::now() - start_).count();
  }

  /// Only the first call does anything.
  void start() {
    if (total_ != nullptr || wait_total == nullptr) return;
    total_ = wait_total;
    total_before_ = *total_;
    start_ = Clock::now();
  }

 private:
  std::int64_t *total_ = nullptr;
  std::int64_t total_before_ = 0;
  Clock::time_point start_;
};

}  // namespace transom
