#pragma once

#include <vector>

#include "launcher/options.hpp"

namespace transom::launcher {

/// The processors of each rank, by the kernel's numbers. Every list is empty if the options ask for
/// no binding, and then the topology is not loaded.
std::vector<std::vector<int>> plan_binding(const Options &options, int ranks);

}  // namespace transom::launcher
