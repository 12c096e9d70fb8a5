#pragma once

#include "comm/communicator.hpp"

namespace transom::comm {

/// Local. Call it once the engine knows its ranks and hosts, and before it delivers a message.
void start();
/// Local. Call it after the job's last barrier, while the engine's lock still works.
/// Returns once every rank of the job has called it.
void last_barrier();
void stop();

Communicator &world();
Communicator &self();

}  // namespace transom::comm
