#pragma once

#include <span>
#include <string>
#include <vector>

namespace transom::launcher {

/// "rank 3" or "ranks 0-2, 5", from ascending numbers.
std::string name_ranks(std::span<const int> ranks);

/// Takes what the threads of each rank are doing. Ranks that do the same thing share a line.
std::string hang_report(const std::vector<std::vector<std::string>> &activities);

}  // namespace transom::launcher
