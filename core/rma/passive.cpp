// Passive-target epochs. Locks on this host are taken in shared memory. Those on other hosts travel
// with the epoch's first and last operations.
#include "rma/window.hpp"

namespace transom::rma {

using transport::EngineLock;

namespace {

/// The last lock that this thread sent to another host, on any window, until it unlocks it.
/// A union, so that it is not destroyed before the program's exit handlers run.
thread_local union LastSent {
  ~LastSent() {}
  std::weak_ptr<Link> link{};
} last_sent;

/// Programs avoid deadlock by taking their locks in one order, so they must be granted in it.
void await_last_lock() {
  const std::shared_ptr<Link> link = last_sent.link.lock();
  if (!link) return;
  last_sent.link.reset();
  Link::Goal goal{};
  {
    const EngineLock lock;
    if (!link->is_awaiting_lock()) return;
    goal = link->remote_goal();
  }
  transport::wait_until([&] { return link->has_met(goal); },
                        [] { return text("for this thread's previous lock, on another host"); });
}

}  // namespace

void Window::wake_lock_waiters(int rank) {
  for (const int neighbour : neighbours_) transport::wake(targets_[neighbour].peer);
  if (host_leaders_.size() > 1) {
    transport::wake_service(targets_[rank].peer);
  }
}

void Window::acquire(LockKind kind, int rank) {
  FairLock &lock = targets_[rank].control->lock;
  if (lock.try_lock(kind, rank_)) return;
  const FairLock::Ticket ticket = lock.join_queue();
  bool is_held = false;
  transport::wait_until(
      [&] { return is_held = is_held || lock.try_lock_in_turn(kind, rank_, ticket); },
      [&] { return text("on ", description(), ", target ", rank, ", ", lock.describe_holders()); });
  if (kind == LockKind::shared && lock.is_awaited()) wake_lock_waiters(rank);
}

void Window::forbid_locks(bool is_forbidden) {
  are_locks_forbidden_ = is_forbidden;
  locks_quickly_ = false;
}

void Window::require_locks_allowed(bool is_unchecked) {
  if (are_locks_forbidden_ && !is_unchecked) {
    fail(ErrorClass::rma_sync, description(),
         " has the info key no_locks, so a lock must pass "
         "MPI_MODE_NOCHECK");
  }
}

void Window::lock(LockKind kind, int rank, bool is_unchecked) {
  if (rank == no_process) return;
  Target &target = checked_target(rank);
  if (epoch_ != Epoch::none && epoch_ != Epoch::after_fence) require_no_access_epoch("be locked");
  if (target.claim != Claim::none) {
    fail(ErrorClass::rma_sync, "rank ", rank, " of ", description(), " is locked already");
  }
  require_locks_allowed(is_unchecked);

  if (!is_unchecked) await_last_lock();
  if (!is_unchecked && target.control != nullptr) {
    acquire(kind, rank);
  } else if (!is_unchecked) {
    const EngineLock lock;
    begin_message(rank).send_lock(kind, false);
    last_sent.link = target.link;
  }
  epoch_ = Epoch::none;
  may_hold_locks_ = true;
  locks_quickly_ = !transport::has_other_hosts() && !are_locks_forbidden_;
  target.claim = is_unchecked                  ? Claim::unchecked_lock
                 : kind == LockKind::exclusive ? Claim::exclusive_lock
                                               : Claim::shared_lock;
}

/// Sends a message that lets others at the target's memory, once our transfers have left it.
void Window::send_after_reads(int rank, FunctionRef<void(Link &)> send) {
  {
    const EngineLock lock;
    Link &link = begin_message(rank);
    if (!link.can_be_overtaken()) return send(link);
  }
  settle(rank, Completion::local);
  const EngineLock lock;
  send(begin_message(rank));
}

void Window::unlock(int rank) {
  if (rank == no_process) return;
  Target &target = checked_target(rank);
  if (!target.is_locked()) {
    fail(ErrorClass::rma_sync, "rank ", rank, " of ", description(),
         " is not locked by MPI_Win_lock: ", describe_epoch());
  }
  const bool is_held = target.claim != Claim::unchecked_lock;
  const LockKind kind =
      target.claim == Claim::exclusive_lock ? LockKind::exclusive : LockKind::shared;
  if (is_held && target.control == nullptr) {
    if (last_sent.link.lock() == target.link) last_sent.link.reset();
    send_after_reads(rank, [&](Link &link) { link.send_unlock(kind); });
  }
  // The epoch ends even if a refusal is then raised.
  if (target.is_messaging.load(std::memory_order_acquire)) settle(rank, Completion::remote);
  target.claim = Claim::none;
  if (is_held && target.control != nullptr) release_lock(kind, rank);
  finish_mapped(Completion::remote);
  finish_messages(rank, Completion::local);
}

void Window::lock_all(bool is_unchecked) {
  require_no_access_epoch("be locked");
  require_locks_allowed(is_unchecked);
  // In one order on every rank, so that these waits cannot form a circle.
  if (!is_unchecked) {
    await_last_lock();
    for (const int rank : neighbours_) acquire(LockKind::shared, rank);
  }
  epoch_ = is_unchecked ? Epoch::unchecked_lock_all : Epoch::lock_all;
}

void Window::unlock_all() {
  if (epoch_ < Epoch::lock_all) {
    fail(ErrorClass::rma_sync, description(),
         " is not locked by MPI_Win_lock_all: ", describe_epoch());
  }
  const bool is_held = epoch_ == Epoch::lock_all;
  epoch_ = Epoch::none;
  for (const int rank : lazily_locked_) {
    send_after_reads(rank, [](Link &link) { link.send_unlock(LockKind::shared); });
    targets_[rank].is_lazily_locked = false;
  }
  lazily_locked_.clear();
  finish_all_messages_then([&] {
    if (!is_held) return finish_mapped(Completion::remote);
    for (const int rank : neighbours_) release_lock(LockKind::shared, rank);
    finish_mapped(Completion::local);
  });
}

}  // namespace transom::rma
