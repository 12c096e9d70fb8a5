#pragma once

#include "tools/checker/one_sided/windows.hpp"

// A notified operation is complete, for its target, once that has read a count which includes it.
namespace transom::checker {

/// Before the call.
Signal announce_notification(const Window &window, const Target &target, int counter);

// These take the lock themselves.
void after_counter_read(MPI_Win win, int counter, MPI_Count value, bool is_reset);
void after_new_counters(MPI_Win win);

}  // namespace transom::checker
