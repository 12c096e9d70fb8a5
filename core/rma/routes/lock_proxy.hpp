#pragma once

#include <list>
#include <vector>

#include "base/function_ref.hpp"
#include "rma/members.hpp"
#include "transport/engine_lock.hpp"

namespace transom::rma {

/// Takes this rank's lock for the origins that cannot reach it. They wait here in order, and the
/// first of them has a seat in the lock's queue.
class LockProxy {
 public:
  explicit LockProxy(const Members &members) : members_(members) {}

  /// Returns true if the origin has the lock at once. Otherwise serve() will say when.
  bool request(LockWaiter waiter) NEEDS_ENGINE_LOCK;
  /// Returns false if the lock is not held so.
  bool release(LockKind kind) NEEDS_ENGINE_LOCK;
  bool has_waiters() const NEEDS_ENGINE_LOCK { return !waiters_.empty(); }
  /// Returns the next origin that now has the lock, if any.
  std::optional<int> serve() NEEDS_ENGINE_LOCK;
  /// All that wait for the lock, the neighbours too.
  std::vector<LockWaiter> list_waiters() const NEEDS_ENGINE_LOCK;

 private:
  struct Waiting {
    LockWaiter waiter;
    Clock::time_point since;
  };

  void seat_first();
  int admit(std::list<Waiting>::iterator waiting);
  std::optional<int> find_overtaker();

  const Members &members_;
  std::list<Waiting> waiters_;
  Clock::time_point next_review_;
};

}  // namespace transom::rma
