#pragma once

#include <string>

#include "launcher/options.hpp"

namespace transom::launcher {

/// Gives each program without -n its number of ranks, and returns the size of the job.
int settle_rank_counts(Options &options);

/// The value of PMI_process_mapping for a job on this machine.
std::string process_mapping(const Options &options, int ranks);

}  // namespace transom::launcher
