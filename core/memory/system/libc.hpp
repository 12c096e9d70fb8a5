#pragma once

#include "memory/pages.hpp"

namespace transom::memory {

/// The C library's own function or variable, whatever has been put in front of it; or null. It
/// takes the loader's lock.
void *libc_symbol(const char *name);

/// Empty if there is no such library. It takes that lock too.
Pages find_libcs_code();

/// Why this process can have neither hooks nor a helper process, or null. It takes that lock too.
const char *objection_to_platform();

}  // namespace transom::memory
