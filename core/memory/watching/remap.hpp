#pragma once

#include "memory/adoption/ledger.hpp"
#include "memory/system/raw_call.hpp"

// The program's calls that take pieces away from their address. Each returns the call's result.
namespace transom::memory {

/// The call unmaps the range, or maps something else there, if it succeeds.
long replace_pieces(Ledger &ledger, const SystemCall &call, Pages range);

/// The call is mremap. The destination is empty unless the program chose it.
long remap_pieces(Ledger &ledger, const SystemCall &call, Pages source, Pages destination);

}  // namespace transom::memory
