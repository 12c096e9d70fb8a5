#pragma once

#include "bootstrap/bootstrap.hpp"

// Starts and stops every part of the core, in order.
namespace transom::runtime {

/// Collective over the job. Only the first call does anything.
void start();
/// Collective over the job. The core cannot start again afterwards.
void stop();
bool is_started();

bootstrap::Bootstrap &launcher();

/// Ends the whole job with this status, whether or not the core has started.
[[noreturn]] void abort(int status);

}  // namespace transom::runtime
