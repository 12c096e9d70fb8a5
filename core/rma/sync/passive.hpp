#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "rma/routes/deadlock.hpp"
#include "rma/routes/outstanding.hpp"
#include "rma/target_table.hpp"
#include "rma/thread_state.hpp"

namespace transom::rma {

/// Passive-target epochs: the locks of one window, as an origin takes and releases them.
class Passive final : deadlock::Holder {
 public:
  Passive(std::shared_ptr<const Members> members, TargetTable &targets, Outstanding &outstanding)
      : members_(std::move(members)), targets_(targets), outstanding_(outstanding) {}
  ~Passive();

  void lock(Target &target, LockKind kind, bool is_unchecked);
  /// The epoch ends even if a refusal is then raised. So does that of unlock_all().
  void unlock(Target &target);
  /// Takes the neighbours' locks, since loads and stores may reach their memory.
  void lock_all();
  /// Under lock_all(), any other target is locked when it is first used.
  void lock_on_first_use(Target &target);
  void unlock_all();

  static void claim(Target &target, LockKind kind) {
    target.locker = &this_thread;
    target.claim = kind == LockKind::exclusive ? Claim::exclusive_lock : Claim::shared_lock;
  }
  static LockKind kind_of(Claim claim) {
    return claim == Claim::exclusive_lock ? LockKind::exclusive : LockKind::shared;
  }

 private:
  void enlist();
  void list_locks_of_this_thread(std::vector<deadlock::HeldLock> &locks) override NEEDS_ENGINE_LOCK;

  std::shared_ptr<const Members> members_;
  TargetTable &targets_;
  Outstanding &outstanding_;
  /// The neighbours, once lock_all() has been called, and then the others that it has locked.
  std::vector<Target *> all_;
  /// Deadlock detection knows of it from its first lock on.
  Relaxed<bool> is_enlisted_;
  bool holds_all_ = false;
  const void *locker_of_all_ = nullptr;
  std::mutex first_use_mutex_;
};

}  // namespace transom::rma
