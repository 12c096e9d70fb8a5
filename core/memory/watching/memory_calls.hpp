#pragma once

#include "memory/system/raw_call.hpp"

namespace transom::memory {

/// Makes any system call for the program. One that concerns shared pages which the program takes
/// for private has the effect and the result that it would have on private ones.
long make_programs_call(const SystemCall &call);

}  // namespace transom::memory
