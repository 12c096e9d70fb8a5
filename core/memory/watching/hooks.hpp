#pragma once

// Diverts the C library's memory calls, and its ways to fork, so that Transom learns of each first.
namespace transom::memory {

/// Once, with no lock held, since it asks the loader.
void find_hooked_functions();

/// Returns null if the hooks are in place, or else why not. They stay until the process ends.
const char *install_hooks();
bool are_hooks_installed();

}  // namespace transom::memory
