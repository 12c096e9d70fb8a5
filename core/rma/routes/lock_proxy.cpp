#include "rma/routes/lock_proxy.hpp"

namespace transom::rma {

bool LockProxy::request(LockWaiter waiter) {
  QueueLock &lock = members_.own_control().lock;
  if (waiters_.empty() && lock.try_lock(waiter.kind, waiter.rank)) return true;
  if (waiter.kind == LockKind::shared && lock.try_overtake({})) return true;
  waiters_.push_back({waiter, Clock::now()});
  if (waiters_.size() == 1) seat_first();
  return false;
}

bool LockProxy::release(LockKind kind) {
  QueueLock &lock = members_.own_control().lock;
  if (!lock.is_held(kind)) return false;
  if (lock.unlock(kind)) hand_over_lock(members_, members_.own_index);
  return true;
}

void LockProxy::seat_first() {
  members_.own_control().lock_queue().join(Control::proxy_seat, waiters_.front().waiter);
  hand_over_lock(members_, members_.own_index);
}

int LockProxy::admit(std::list<Waiting>::iterator waiting) {
  const int rank = waiting->waiter.rank;
  const bool was_seated = waiting == waiters_.begin();
  waiters_.erase(waiting);
  if (was_seated && !waiters_.empty()) seat_first();
  return rank;
}

std::optional<int> LockProxy::find_overtaker() {
  const auto now = Clock::now();
  if (now < next_review_) return {};
  Control &control = members_.own_control();
  for (auto waiting = waiters_.begin(); waiting != waiters_.end(); ++waiting) {
    if (waiting->waiter.kind != LockKind::shared) continue;
    const Nanoseconds waited = now - waiting->since;
    if (waiting == waiters_.begin() ? control.lock_queue().try_overtake(Control::proxy_seat, waited)
                                    : control.lock.try_overtake(waited)) {
      return admit(waiting);
    }
  }
  next_review_ = now + Overtaking::step / 4;
  return {};
}

std::optional<int> LockProxy::serve() {
  if (waiters_.empty()) return {};
  if (members_.own_control().lock_queue().seat(Control::proxy_seat).is_granted)
    return admit(waiters_.begin());
  return find_overtaker();
}

std::vector<LockWaiter> LockProxy::list_waiters() const {
  std::vector<LockWaiter> all;
  bool is_first_waiting = false;
  for (const LockQueue::Entry &entry : members_.own_control().lock_queue().list()) {
    all.push_back(entry.waiter);
    is_first_waiting = is_first_waiting || entry.seat == Control::proxy_seat;
  }
  // If the first has left the queue, it holds the lock, and the others are about to move up.
  if (!is_first_waiting) return all;
  for (auto waiting = std::next(waiters_.begin()); waiting != waiters_.end(); ++waiting)
    all.push_back(waiting->waiter);
  return all;
}

}  // namespace transom::rma
