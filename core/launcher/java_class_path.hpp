#pragma once

#include "launcher/executable.hpp"

namespace transom::launcher {

/// If the program is `java`, puts this install's mpi.jar at the end of its class path.
void add_java_bindings(Executable &executable);

}  // namespace transom::launcher
