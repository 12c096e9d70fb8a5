#pragma once

#include <cstdint>

#include "memory/shared_memory.hpp"

// Keeps the pages of a few small windows that have been freed. Array libraries make and free the
// same ones again and again, and a shared page is slow to fault in and to free.
namespace transom::memory::spare_segments {

/// As SharedMemory::allocate().
SharedMemory take(std::uint64_t size, std::uint64_t alignment);
/// No process may use it any more.
void give(SharedMemory segment);

}  // namespace transom::memory::spare_segments
