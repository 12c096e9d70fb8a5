#pragma once

#include <cstdint>

namespace transom::memory {

/// For the tracer of a stopped thread. Stopping it has cut its system call short, as a signal
/// would. This makes it carry on with the call, and returns the address of its control block.
std::uint64_t hide_interruption(long thread);

}  // namespace transom::memory
