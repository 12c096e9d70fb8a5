#pragma once

#include "launcher/options.hpp"

namespace transom::launcher {

/// Runs a job on this machine, and returns the status for mpiexec to exit with.
int run_job(const Options &options, int ranks);
/// Spawns jobs and keeps names for a process that has no launcher, as long as that lives.
int serve_parent_process();

}  // namespace transom::launcher
