#pragma once

#include <cstdint>

// The memory of MPI_Alloc_mem. Both calls work on any thread, before start-up and after it.
namespace transom::memory {

/// A page or more is shared from the start. Less comes from malloc.
void *allocate_user_memory(std::uint64_t size, std::uint64_t alignment);
void free_user_memory(void *address);

}  // namespace transom::memory
