#pragma once

#include <cstdint>

// The system's limits on memory. What Transom maps only for speed leaves the program room.
namespace transom::memory {

/// The kernel's vm.max_map_count.
std::uint64_t most_mappings();

/// Whether a quarter of `ulimit -v` would still be free after mapping so much more.
bool can_spare_addresses(std::uint64_t bytes);

/// Under that policy, a shared page that the kernel refuses at the first store raises SIGBUS.
bool is_overcommit_strict();

/// The kernel answers a write past this offset with SIGXFSZ.
std::uint64_t largest_file();

}  // namespace transom::memory
