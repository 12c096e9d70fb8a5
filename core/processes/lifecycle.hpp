#pragma once

#include "bootstrap/bootstrap.hpp"
#include "comm/communicator.hpp"

namespace transom::processes {

/// Collective over the job, once messages flow. A spawned job connects to its parent here.
void start(bootstrap::Bootstrap &launcher);
/// Closes the ports, and withdraws the names in a directory.
void stop();

bootstrap::Bootstrap &launcher();
/// The intercommunicator to the job that spawned this one, if any. Only the first call gets it.
comm::CommunicatorPtr take_parent();

}  // namespace transom::processes
