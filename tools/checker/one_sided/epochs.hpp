#pragma once

#include "tools/checker/one_sided/windows.hpp"

// Fences, and post, start, complete and wait.
namespace transom::checker {

/// MPI_MODE_NOPUT counts as an access to all of this rank's part, until the epoch ends.
void end_promise_of_no_puts(Window &window, std::optional<ActiveEpoch> &epoch);
/// False if there are none.
bool report_open_epochs(const Window &window);

// These take the lock themselves, and follow a call that has succeeded.
void after_fence(MPI_Win win, int assertions, Call call);
void after_post(MPI_Win win, MPI_Group group, int assertions, Call call);
void after_start(MPI_Win win, MPI_Group group, int assertions, Call call);
void acquire_post(Window &window, int rank);
void after_complete(MPI_Win win);
void after_wait(MPI_Win win);
/// For the other collective calls.
void after_window_collective(MPI_Win win);
/// Before any of those, in case the window is not checked.
void before_window_synchronisation(MPI_Win win);

}  // namespace transom::checker
