#pragma once

#include <csignal>

#include "base/file_descriptor.hpp"
#include "base/function_ref.hpp"

// mpiexec is two processes, so that either can end the job when the other is killed. The front one
// is what the user started: it passes signals on, and waits. Its child, the supervisor, runs the
// job. Both adopt orphans, so no descendant of a rank can slip away.
namespace transom::launcher {

struct Supervision {
  /// The signal mask that mpiexec was started with.
  sigset_t original_mask;
  /// A signalfd for SIGCHLD and for the signals that the front passes on.
  FileDescriptor signals;
  /// Hangs up when the front has died.
  FileDescriptor lifeline;
};

/// The value that comes with a signal if a terminal sent it, and so the ranks have it already.
inline constexpr int sent_by_terminal = 1;

/// Runs the job in the supervisor, and returns its status in the front.
int supervise(FunctionRef<int(const Supervision &)> job);

/// Kills every descendant of this process, and waits until they are gone.
void kill_descendants();

}  // namespace transom::launcher
