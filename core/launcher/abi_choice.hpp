#pragma once

#include "launcher/executable.hpp"

namespace transom::launcher {

/// What --abi sets.
inline constexpr const char *abi_variable = "TRANSOM_ABI";

/// Sets the loader's variables so that the program gets Transom, whichever MPI it was built for.
void choose_abi(Executable &executable);

/// The same for another launcher, which knows only the programs' variables.
Options with_abi_variables(Options options);

}  // namespace transom::launcher
