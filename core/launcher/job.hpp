#pragma once

#include "launcher/options.hpp"

namespace transom::launcher {

/// Runs a job on this machine, and returns the status for mpiexec to exit with.
int run_job(const Options &options, int ranks);

}  // namespace transom::launcher
