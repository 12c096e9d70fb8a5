#pragma once

#include <cstdint>

#include "memory/pages.hpp"

// Adoption replaces pages of the program's private memory with shared ones that hold the same
// bytes, so that other ranks can map them. Functions that may refuse return null, or the reason.
namespace transom::memory {

/// The threads stand still for a whole call of adopt(), so callers keep to this much at a time.
inline constexpr std::uint64_t most_bytes_in_one_stop = 16 << 20;

/// Skips what is shared already. An Export must cover the pages, or they may be given back at once.
const char *adopt(Pages pages);

/// Whether adopt() would now have to wait, perhaps for a fork to copy gigabytes.
bool is_swapping();

/// Whether this process, on this machine, can adopt anything. The first call sets it up to.
const char *prepare_to_adopt();

/// Nanoseconds to adopt so many bytes and to give them back, by what it has cost here so far.
std::int64_t price_of_adopting(std::int64_t bytes);

/// Where the first thread's stack is, or may grow to.
Pages main_stack_zone();

}  // namespace transom::memory
