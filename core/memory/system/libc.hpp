#pragma once

#include "memory/pages.hpp"

namespace transom::memory {

/// The C library's own function or variable, whatever has been put in front of it; or null. It
/// takes the loader's lock.
void *libc_symbol(const char *name);

/// The segment of a loaded object that holds an address, or no pages. It takes that lock too.
Pages loaded_segment_at(std::uint64_t address);

/// Why this process can have neither hooks nor a helper process, or null. It takes that lock too.
const char *objection_to_platform();

}  // namespace transom::memory
