#include "rma/epoch_state.hpp"

#include "base/error.hpp"

namespace transom::rma {

std::optional<int> EpochState::locked_rank() const {
  return may_hold_locks_ ? find_locked_() : std::nullopt;
}

std::string EpochState::describe() const {
  switch (epoch_) {
    case Epoch::start:
      return "the epoch of MPI_Win_start is open";
    case Epoch::fence:
      return "transfers since the last MPI_Win_fence await the next one";
    case Epoch::lock_all:
    case Epoch::unchecked_lock_all:
      return "the epoch of MPI_Win_lock_all is open";
    default: {
      const std::optional<int> locked = locked_rank();
      return locked ? text("rank ", *locked, " is locked") : "no epoch is open";
    }
  }
}

void EpochState::require_no_access_epoch(const char *action) {
  if ((epoch_ != Epoch::none && !is_after_fence()) || locked_rank())
    fail(ErrorClass::rma_sync, describe_window_(), " cannot ", action, " while ", describe());
  may_hold_locks_ = false;
  locks_quickly_ = false;
}

void EpochState::require_no_exposure(const char *action) const {
  if (is_exposed_) {
    fail(ErrorClass::rma_sync, describe_window_(), " cannot ", action,
         " between MPI_Win_post and MPI_Win_wait");
  }
}

void EpochState::require_locks_allowed(bool is_unchecked) const {
  if (are_locks_forbidden_ && !is_unchecked) {
    fail(ErrorClass::rma_sync, describe_window_(),
         " has the info key no_locks, so a lock must pass MPI_MODE_NOCHECK");
  }
}

void EpochState::check_transfer(int rank, Claim claim) const {
  if (epoch_ >= Epoch::after_fence || claim != Claim::none) return;
  fail(ErrorClass::rma_sync, "no access epoch covers rank ", rank, " of ", describe_window_(), ": ",
       describe(), "; a fence, a start or a lock must come first");
}

void EpochState::check_notified_transfer(int rank, Claim claim) const {
  if (allows_flush(claim)) return;
  fail(ErrorClass::rma_sync, "a notified transfer needs a lock on rank ", rank, " of ",
       describe_window_(), ": ", describe());
}

void EpochState::check_flush(int rank, Claim claim) const {
  if (allows_flush(claim)) return;
  fail(ErrorClass::rma_sync, "rank ", rank, " of ", describe_window_(),
       " is not locked: ", describe());
}

void EpochState::check_flush_all() const {
  if (is_all_locked() || locked_rank()) return;
  fail(ErrorClass::rma_sync, "no rank of ", describe_window_(), " is locked: ", describe());
}

void EpochState::forbid_locks(bool is_forbidden) {
  are_locks_forbidden_ = is_forbidden;
  locks_quickly_ = false;
}

void EpochState::check_lock(int rank, Claim claim, bool is_unchecked) {
  if (epoch_ != Epoch::none && !is_after_fence()) require_no_access_epoch("be locked");
  if (claim != Claim::none)
    fail(ErrorClass::rma_sync, "rank ", rank, " of ", describe_window_(), " is locked already");
  require_locks_allowed(is_unchecked);
}

void EpochState::note_lock() {
  epoch_ = Epoch::none;
  may_hold_locks_ = true;
  locks_quickly_ = !are_locks_forbidden_;
}

void EpochState::check_unlock(int rank, Claim claim) const {
  if (is_lock(claim)) return;
  fail(ErrorClass::rma_sync, "rank ", rank, " of ", describe_window_(),
       " is not locked by MPI_Win_lock: ", describe());
}

void EpochState::check_lock_all(bool is_unchecked) {
  require_no_access_epoch("be locked");
  require_locks_allowed(is_unchecked);
}

void EpochState::note_lock_all(bool is_unchecked) {
  epoch_ = is_unchecked ? Epoch::unchecked_lock_all : Epoch::lock_all;
}

void EpochState::check_unlock_all() const {
  if (is_all_locked()) return;
  fail(ErrorClass::rma_sync, describe_window_(),
       " is not locked by MPI_Win_lock_all: ", describe());
}

void EpochState::check_fence() {
  if (epoch_ != Epoch::fence) require_no_access_epoch("have a fence");
  require_no_exposure("have a fence");
}

void EpochState::check_complete() const {
  if (epoch_ == Epoch::start) return;
  fail(ErrorClass::rma_sync, describe_window_(), " has no epoch of MPI_Win_start: ", describe());
}

void EpochState::check_post() const {
  if (!is_exposed_) return;
  fail(ErrorClass::rma_sync, describe_window_(),
       " is exposed already: MPI_Win_wait must come first");
}

void EpochState::check_wait() const {
  if (is_exposed_) return;
  fail(ErrorClass::rma_sync, describe_window_(),
       " has no exposure epoch: MPI_Win_post must come first");
}

void EpochState::check_free() {
  require_no_access_epoch("be freed");
  require_no_exposure("be freed");
}

}  // namespace transom::rma
