#pragma once

#include "memory/adoption/ledger.hpp"
#include "memory/system/raw_call.hpp"

// The program's calls that take pieces away from their address. A `long` is the call's result.
namespace transom::memory {

/// The call unmaps the range, or maps something else there, if it succeeds.
long replace_pieces(Ledger &ledger, const SystemCall &call, Pages range);

/// The pages just before and after a range.
std::array<Pages, 2> edges_around(Pages range);

/// For a new anonymous mapping beside pieces, while the threads are stopped. Once written to, it
/// could never join their twins, as it would have joined the private mapping. So they meet for a
/// moment now.
void introduce_twins(Ledger &ledger, Pages mapping);

/// The call is mremap. The destination is empty unless the program chose it.
long remap_pieces(Ledger &ledger, const SystemCall &call, Pages source, Pages destination);

}  // namespace transom::memory
