#pragma once

#include "bootstrap/bootstrap.hpp"

namespace transom::transport {

/// Collective. Nothing is delivered until a thread waits or polls, or the progress thread starts,
/// so receivers can be set in between.
void start(bootstrap::Bootstrap &launcher);
void start_progress_thread();

/// Ranks that wait for this one to start something may now give up.
void begin_leaving();
/// Sends what is still held, and ends the progress thread.
void stop();

}  // namespace transom::transport
