#pragma once

#include "bootstrap/bootstrap.hpp"

namespace transom::transport {

/// Collective. Nothing is delivered until a thread waits or polls, or the progress thread starts,
/// so receivers can be set in between.
void start(bootstrap::Bootstrap &launcher);
/// Starts the threads that the peers so far need, unless they run already.
void start_progress_thread();

/// Ranks that wait for this one to start something may now give up.
void begin_leaving();
/// Waits until the connected jobs are leaving too, and says goodbye to them.
void leave_other_jobs();
/// Sends what is still held, and ends the progress thread.
void stop();

}  // namespace transom::transport
