#pragma once

#include "tools/checker/one_sided/regions.hpp"
#include "tools/checker/one_sided/windows.hpp"

// Passive epochs. Which rank gets a lock first is chance, so a lock alone orders nothing. It keeps
// the accesses under it apart, and it orders an epoch that reads after earlier ones that wrote.
namespace transom::checker {

/// Those from MPI_Win_lock, oldest first.
inline Lasting<std::vector<Lock>> held_locks;

inline Lock oldest_lock_besides(Lock own) {
  for (const Lock lock : *held_locks) {
    if (lock != own) return lock;
  }
  return {};
}

void use_under_lock_all(Window &window, int rank);

[[gnu::always_inline]] inline Locks locks_of_transfer(Window &window, int rank) {
  const Target &target = window.targets[rank];
  if (!target.lock && window.lock_all) [[unlikely]]
    use_under_lock_all(window, rank);
  return {target.lock, oldest_lock_besides(target.lock)};
}

inline Locks locks_of_local_access(const Region &region) {
  return locks_of_transfer(*region.window, region.rank);
}

/// At an operation's completion.
Locks still_held(Locks locks);

inline constinit bool has_read_under_lock = false;
void note_read_under_lock(Target &target);
/// After completions. Waiting longer would let later epochs pass for earlier ones.
[[gnu::always_inline]] inline void resolve_reads_under_locks() {
  if (!has_read_under_lock) return;
  has_read_under_lock = false;
  own_strand().resolve();
}

// These take the lock themselves. The rank may be tools::every_rank.
void after_lock(MPI_Win win, int rank, bool is_exclusive, int assertions, Call call);
/// Gives the stamp for after_unlock().
Stamp before_unlock(MPI_Win win, int rank);
void after_unlock(MPI_Win win, int rank, Stamp done);
void after_flush(tools::Completion completion, std::uint64_t serial);
void before_sync(MPI_Win win);

}  // namespace transom::checker
