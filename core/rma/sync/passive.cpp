#include "rma/sync/passive.hpp"

#include "rma/routes/messaged.hpp"

namespace transom::rma {
namespace {

/// How long MPI_Win_lock_all first keeps the locks that it has while it waits for another.
constexpr Nanoseconds first_patience = std::chrono::milliseconds(1);

}  // namespace

Passive::~Passive() {
  if (!is_enlisted_) return;
  const transport::EngineLock lock;
  deadlock::remove(*this);
}

void Passive::enlist() {
  if (is_enlisted_) return;
  const transport::EngineLock lock;
  deadlock::add(*this);
  is_enlisted_ = true;
}

void Passive::lock(Target &target, LockKind kind, bool is_unchecked) {
  enlist();
  if (is_unchecked) {
    target.claim = Claim::unchecked_lock;
    return;
  }
  await_previous_lock();
  target.route->lock(target, {kind});
  claim(target, kind);
}

void Passive::unlock(Target &target) {
  const Claim claim = target.claim;
  target.claim = Claim::none;
  if (claim != Claim::unchecked_lock) target.route->unlock(target, kind_of(claim));
  complete_mapped_operations();
  outstanding_.flush(target, Completion::remote);
  finish_mapped(Completion::local);
}

// A writer may hold the lock that this waits for, and want one that this has taken. So a long wait
// lets the others go. The patience grows, so that writers cannot keep it out for ever.
void Passive::lock_all() {
  enlist();
  await_previous_lock();
  const std::size_t count = members_->neighbours.size();
  while (all_.size() < count) all_.push_back(&targets_.at(members_->neighbours[all_.size()].rank));

  Nanoseconds patience = first_patience;
  std::size_t first = 0;
  std::size_t held = 0;
  const auto nth = [&](std::size_t n) -> Target & {
    return *all_[first + n < count ? first + n : first + n - count];
  };
  const auto let_go = [&] {
    for (std::size_t n = 0; n < held; ++n) nth(n).route->unlock(nth(n), LockKind::shared);
    first = (first + std::exchange(held, 0)) % count;
    patience *= 2;
  };
  for (; held < count; ++held) {
    Target &target = nth(held);
    target.route->lock(target, {LockKind::shared, true, held == 0 ? forever : patience, let_go});
  }

  holds_all_ = true;
  locker_of_all_ = &this_thread;
  for (Target *target : all_) {
    target->locker = locker_of_all_;
    target->claim = Claim::one_of_all;
  }
}

void Passive::lock_on_first_use(Target &target) {
  const std::lock_guard guard(first_use_mutex_);
  if (target.claim != Claim::none) return;
  all_.push_back(&target);
  target.route->lock(target, {LockKind::shared, true});
  target.locker = locker_of_all_;
  target.claim = Claim::one_of_all;
}

void Passive::unlock_all() {
  if (std::exchange(holds_all_, false)) {
    outstanding_.hasten_all();
    for (Target *target : all_) {
      target->claim = Claim::none;
      target->route->unlock(*target, LockKind::shared);
    }
    all_.resize(members_->neighbours.size());
  }
  complete_mapped_operations();
  outstanding_.flush_all(Completion::remote);
  finish_mapped(Completion::local);
}

void Passive::list_locks_of_this_thread(std::vector<deadlock::HeldLock> &locks) {
  targets_.for_each([&](Target &target) {
    transport::assume_engine_lock();
    const Claim claim = target.claim;
    if ((claim == Claim::one_of_all || claim >= Claim::shared_lock) &&
        target.locker == &this_thread && !Outstanding::is_awaiting_lock(target)) {
      locks.push_back({members_, target.rank, kind_of(claim)});
    }
  });
}

}  // namespace transom::rma
