#pragma once

#include "base/function_ref.hpp"

// A tool runs while MPI does: from the first MPI_Init or session to the end of the last. Each tool
// defines these, and tools/lifecycle.cpp calls them.
namespace transom::tools {

/// Makes the call that starts MPI, or another session.
int initialize(FunctionRef<int()> call);
/// After each such call that succeeds while nothing else is in use.
void begin_run();
/// While MPI still runs. After sessions, another run may follow.
void end_run(bool has_had_sessions);

}  // namespace transom::tools
