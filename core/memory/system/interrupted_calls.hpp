#pragma once

#include <cstdint>

#include "base/function_ref.hpp"

// For the tracer of a stopped thread. Stopping it has cut its system call short, as a signal would.
namespace transom::memory {

/// At the stop: makes a call that would fail with EINTR start again. Returns the address of the
/// thread's control block.
std::uint64_t hide_interruption(long thread);

/// Just before the thread goes on: makes it finish a partial transfer, or keep count of a timeout,
/// unless a signal would have ended the call anyway.
void resume_call(long thread, FunctionRef<bool()> has_signal);

}  // namespace transom::memory
