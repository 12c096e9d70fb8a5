#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/likely.hpp"
#include "base/relaxed.hpp"

namespace transom::rma {

/// Why an origin may access one target, if no epoch covers the whole window.
enum class Claim : std::uint8_t {
  none,
  /// In the group of MPI_Win_start, but its post has not been seen yet.
  awaiting_post,
  posted,
  /// MPI_Win_lock_all has asked for this target's lock.
  one_of_all,
  /// A lock with MPI_MODE_NOCHECK.
  unchecked_lock,
  shared_lock,
  exclusive_lock,
};

/// Whether MPI_Win_lock made the claim.
inline bool is_lock(Claim claim) { return claim >= Claim::unchecked_lock; }

/// Which epochs of a window are open on this rank. Each check_ function fails, with the reason, if
/// its call is not legal now; each note_ function records that the call was made.
class EpochState {
 public:
  /// Threads may lock different targets at once, so claims are kept with the targets, and
  /// `find_locked` gives any rank that has a lock's claim.
  EpochState(std::function<std::string()> describe_window,
             std::function<std::optional<int>()> find_locked)
      : describe_window_(std::move(describe_window)), find_locked_(std::move(find_locked)) {}

  // For the fast paths.
  /// A fence's first transfer changes the state, so it is left out.
  bool allows_transfer(Claim claim) const {
    return LIKELY(epoch_ >= Epoch::fence) || claim >= Claim::posted;
  }
  bool allows_flush(Claim claim) const { return is_all_locked() || is_lock(claim); }
  bool is_all_locked() const { return epoch_ >= Epoch::lock_all; }
  /// Whether check_lock() would pass for an unclaimed target, and note_lock() change nothing.
  bool locks_quickly() const { return locks_quickly_; }
  bool is_after_fence() const { return epoch_ == Epoch::after_fence; }
  void note_transfer() {
    if (is_after_fence()) epoch_ = Epoch::fence;
  }

  void check_transfer(int rank, Claim claim) const;
  void check_notified_transfer(int rank, Claim claim) const;
  void check_flush(int rank, Claim claim) const;
  void check_flush_all() const;

  /// The info key no_locks.
  void forbid_locks(bool is_forbidden);
  void check_lock(int rank, Claim claim, bool is_unchecked);
  void note_lock();
  void check_unlock(int rank, Claim claim) const;
  void check_lock_all(bool is_unchecked);
  void note_lock_all(bool is_unchecked);
  /// Whether a target's lock must be taken before a transfer to it.
  bool needs_lock(Claim claim) const { return epoch_ == Epoch::lock_all && claim == Claim::none; }
  void check_unlock_all() const;

  void check_fence();
  void note_fence(bool is_last) { epoch_ = is_last ? Epoch::none : Epoch::after_fence; }
  void check_start() { require_no_access_epoch("start an epoch"); }
  void note_start() { epoch_ = Epoch::start; }
  void check_complete() const;
  /// After MPI_Win_complete or MPI_Win_unlock_all.
  void note_end_of_access() { epoch_ = Epoch::none; }
  void check_post() const;
  void check_wait() const;
  void note_exposure(bool is_exposed) { is_exposed_ = is_exposed; }
  void check_free();

 private:
  /// The access epoch that covers every target, if there is one. After a fence, the first
  /// transfer begins an epoch; until then a lock or a start may begin one instead.
  enum class Epoch : std::uint8_t { none, start, after_fence, fence, lock_all, unchecked_lock_all };

  std::optional<int> locked_rank() const;
  std::string describe() const;
  void require_no_access_epoch(const char *action);
  void require_no_exposure(const char *action) const;
  void require_locks_allowed(bool is_unchecked) const;

  Relaxed<Epoch> epoch_;
  Relaxed<bool> locks_quickly_;
  /// Set by a lock, and cleared by whoever finds that none is held, so that no count is needed.
  Relaxed<bool> may_hold_locks_;
  Relaxed<bool> are_locks_forbidden_;
  Relaxed<bool> is_exposed_;
  std::function<std::string()> describe_window_;
  std::function<std::optional<int>()> find_locked_;
};

}  // namespace transom::rma
