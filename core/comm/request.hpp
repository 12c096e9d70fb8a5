#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "transport/engine_lock.hpp"

namespace transom::comm {

/// An operation that may finish after the call that starts it.
class Request {
 public:
  Request() = default;
  Request(const Request &) = delete;
  Request &operator=(const Request &) = delete;
  virtual ~Request() = default;

  bool is_complete() const { return complete_.load(std::memory_order_acquire); }
  /// Another thread may destroy the request as soon as this is called.
  virtual void complete() NEEDS_ENGINE_LOCK { complete_.store(true, std::memory_order_release); }
  /// Call it without the engine lock.
  void wait() const {
    if (!is_complete()) wait_for_completion();
  }

  /// What a wait for it awaits, such as "a message from rank 1 with tag 7".
  virtual std::string subject() const = 0;
  /// As transport::NeededRanks.
  virtual std::vector<int> needed_ranks() const { return {}; }
  /// Once complete: throws if the operation failed.
  virtual void check() const {}

 protected:
  void rearm() { complete_.store(false, std::memory_order_relaxed); }

 private:
  void wait_for_completion() const;

  std::atomic<bool> complete_{false};
};

}  // namespace transom::comm
