#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "tools/checker/analysis/access.hpp"
#include "tools/checker/one_sided/operations.hpp"
#include "tools/checker/one_sided/plans.hpp"

namespace transom::checker {

/// A passive epoch, on one target or on all.
struct LockEpoch {
  Call opener;
  bool is_unchecked = false;
  Stamp opened;
  Shared<Clock> known;
  std::uint64_t releases = 0;
};

/// A rank of a window, as this rank sees it.
struct Target {
  int world_rank = 0;
  std::uint64_t base = 0;
  std::int64_t unit = 1;
  /// Stands for the window and the rank, on the boards.
  std::uint64_t place = 0;

  OpenOperations operations;
  bool is_listed = false;

  /// Under MPI_Win_lock_all it is set at the first use.
  Lock lock;
  LockEpoch epoch;
  bool has_read = false;
  bool has_written = false;

  /// In an access epoch, until its post has been acquired.
  bool awaits_post = false;
  /// Of the open access epoch.
  Signal signal;
  std::uint64_t access_epochs = 0;
  std::uint64_t exposure_epochs = 0;
  /// How many notifications this rank has sent to each counter.
  std::map<int, std::uint64_t> notifications;
};

/// An epoch that a fence, a start or a post has opened.
struct ActiveEpoch {
  Call opener;
  int assertions = 0;
  /// Ranks of the window.
  std::vector<int> partners;
  Stamp opened;
  Shared<Clock> known;
};

/// One whose processes all belong to this job. The others are not checked.
struct Window {
  MPI_Win handle = MPI_WIN_NULL;
  /// The same on all its ranks, and never 0.
  std::uint64_t identity = 0;
  Call creator;
  std::uint64_t creator_frame = 0;
  std::string description;
  int flavor = 0;
  int rank = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  std::size_t lanes = 0;
  Source::Traits hints;

  std::vector<Target> targets;
  /// Those that may have open operations.
  std::vector<int> listed;
  PlanCache plans;
  /// When each of this rank's lanes last completed some.
  Clock completions;

  std::optional<LockEpoch> lock_all;
  /// The targets that it has used.
  std::vector<int> locked_with_all;
  std::optional<ActiveEpoch> fence;
  std::optional<ActiveEpoch> access;
  std::optional<ActiveEpoch> exposure;

  /// Since the last synchronisation of this rank's part.
  const Source *last_store = nullptr;
  /// The program has called MPI_Win_sync, so it may poll.
  bool has_synced = false;

  /// Counts the calls of MPIX_Win_set_num_notify.
  std::uint64_t counter_set = 0;
  /// What resets have taken from this rank's counters.
  std::map<int, std::uint64_t> taken_counts;
};

namespace detail {
inline constinit Window *last_window = nullptr;
Window *look_up_window(MPI_Win win);
}  // namespace detail

/// Null if it is not checked.
[[gnu::always_inline]] inline Window *find_window(MPI_Win win) {
  Window *const last = detail::last_window;
  return last != nullptr && last->handle == win ? last : detail::look_up_window(win);
}

// These take the lock themselves.
/// Collective. The frame is that of the call's entry point.
void add_window(MPI_Win win, MPI_Comm parent, Call call, const void *frame);
/// Gives what remove_window() takes, since by then another thread's window may have the handle.
Window *before_window_free(MPI_Win win, Call call, const void *frame);
void remove_window(Window *window);
void read_window_name(MPI_Win win);
void read_window_hints(MPI_Win win);
void attach_memory(MPI_Win win, const void *base, MPI_Aint size, Call call);
void detach_memory(MPI_Win win, const void *base);
/// Another rank's part, which this one can load and store.
void add_shared_part(MPI_Win win, int rank, const void *base, MPI_Aint size);
/// Reports them, and compares their last accesses, which is collective over each.
void close_open_windows();

}  // namespace transom::checker
