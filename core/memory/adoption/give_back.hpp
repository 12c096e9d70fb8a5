#pragma once

#include "memory/adoption/ledger.hpp"

// Shared pages become private again only if that is safe: the threads can be stopped, and nothing
// may have pinned them. Otherwise they are stranded. They stay shared, the hooks keep them behaving
// as private memory does, and a later call tries again.
namespace transom::memory {

/// Notes that an export no longer needs these pages.
void note_unused(Ledger &ledger, Pages pages);

/// Makes every piece in the range private, even under a live window, whose origins fall back to
/// messages. Returns whether none is left.
bool vacate(Ledger &ledger, Pages range, const char *reason);

/// Brings the pieces in a range up to date with raw system calls that have changed their protection
/// or locked them. Those need no monitor, since they matter only once the twin is used.
void reconcile(Ledger &ledger, Pages range);

/// Drops a piece whose shared mapping is gone, with its twin and its pages in the file.
void forget(Ledger &ledger, const Piece &piece);

/// Puts the empty twins in the place of the pieces in a range, whose pages the program discards.
/// The range must have been reconciled.
void discard(Ledger &ledger, Pages range);

}  // namespace transom::memory
