#pragma once

#include "comm/communicator.hpp"

namespace transom::comm {

/// Local. Call it once the engine knows its ranks and hosts, and before it delivers a message.
void start();
/// Returns once every rank of the job has called it.
void last_barrier();
/// Local. Call it after that, while the engine's lock still works.
void stop();

Communicator &world();
Communicator &self();

}  // namespace transom::comm
