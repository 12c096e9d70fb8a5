#pragma once

#include <string>

namespace transom::memory {

/// Before anything else of this folder, and before the library has started a thread.
void start();
/// Once all windows are gone.
void stop();

/// Whether this machine, for this user, allows pages to be adopted, for a process with no job.
std::string describe_adoption_support();

}  // namespace transom::memory
