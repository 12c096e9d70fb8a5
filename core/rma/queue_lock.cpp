#include "rma/queue_lock.hpp"

#include <mutex>

#include "base/text.hpp"

namespace transom::rma {

std::string QueueLock::describe_holders() const {
  const std::uint32_t word = word_.load();
  if ((word & writer) != 0) return text("held exclusively by rank ", exclusive_holder_.load());
  return text("shared by ", word & readers, " rank(s)");
}

/// With the guard held.
bool QueueLock::overtake_if_due(Nanoseconds waited) {
  const Nanoseconds now = Clock::now().time_since_epoch();
  if (!overtaking_.is_due(waited, now) || !take(LockKind::shared, 0, 0)) return false;
  overtaking_.note_pass(now);
  return true;
}

bool QueueLock::try_overtake(Nanoseconds waited) {
  const std::lock_guard guard(guard_);
  return overtake_if_due(waited);
}

void LockQueue::join(int seat, LockWaiter waiter) {
  const std::lock_guard guard(lock_.guard_);
  seats_[seat].is_granted.store(false, std::memory_order_relaxed);
  seats_[seat].waiter = waiter;
  seats_[seat].next = 0;
  (lock_.last_ == 0 ? lock_.first_ : seats_[lock_.last_ - 1].next) = seat + 1;
  lock_.last_ = seat + 1;
  lock_.word_.fetch_or(QueueLock::queued);
}

/// With the guard held, once the word counts this waiter as a holder.
void LockQueue::grant(int seat, int previous_link) {
  (previous_link == 0 ? lock_.first_ : seats_[previous_link - 1].next) = seats_[seat].next;
  if (lock_.last_ == seat + 1) lock_.last_ = previous_link;
  if (lock_.first_ == 0) lock_.word_.fetch_and(~QueueLock::queued);
  seats_[seat].is_granted = true;
}

std::optional<int> LockQueue::grant_next() {
  if ((lock_.word_.load() & (QueueLock::queued | QueueLock::writer)) != QueueLock::queued)
    return {};
  const std::lock_guard guard(lock_.guard_);
  if (lock_.first_ == 0) return {};
  const int seat = lock_.first_ - 1;
  const LockWaiter waiter = seats_[seat].waiter;
  if (!lock_.take(waiter.kind, waiter.rank, 0)) return {};
  if (waiter.kind == LockKind::exclusive) lock_.overtaking_ = {};
  grant(seat, 0);
  return seat;
}

bool LockQueue::try_overtake(int seat, Nanoseconds waited) {
  const std::lock_guard guard(lock_.guard_);
  if (seats_[seat].is_granted) return true;
  if (!lock_.overtake_if_due(waited)) return false;
  int previous_link = 0;
  for (int link = lock_.first_; link != seat + 1; link = seats_[link - 1].next)
    previous_link = link;
  grant(seat, previous_link);
  return true;
}

std::vector<LockQueue::Entry> LockQueue::list() const {
  std::vector<Entry> entries;
  const std::lock_guard guard(lock_.guard_);
  for (int link = lock_.first_; link != 0; link = seats_[link - 1].next)
    entries.push_back({link - 1, seats_[link - 1].waiter});
  return entries;
}

}  // namespace transom::rma
