#pragma once

namespace transom::sites {

/// From now on a crash prints a backtrace, and then ends the process as it would have. A signal
/// that the program or its runtime already handles is left alone.
void explain_crashes(int rank);

/// Stops in the debugger, if there is one.
void stop_in_debugger();

}  // namespace transom::sites
