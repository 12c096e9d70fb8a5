#pragma once

#include "memory/adoption/ledger.hpp"
#include "memory/system/stopped_threads.hpp"

// A program can unmap, move or discard pages without the C library, and so unseen by the hooks.
// userfaultfd reports such a call on adopted pages, and holds the caller until it has been dealt
// with. It serves no page faults here, so it needs no privilege.
namespace transom::memory {

/// Returns null, or why there can be no monitor. The caller holds no lock of this folder.
const char *start_monitor();
/// Ends its thread, unless stranded pages still need it.
void stop_monitor();
/// A raw call frees an address before the monitor hears of it, so another thread may have new pages
/// where the ledger still lists a piece. Whoever takes the ledger's lock after this finds no such
/// piece under memory that it had before. The caller must not hold that lock.
void await_raw_calls();

// The rest need the ledger's exclusive lock.

bool start_monitoring(const Piece &piece);
/// Transom's own calls on a piece would wait for the monitor, which waits for that lock.
bool stop_monitoring(const Piece &piece);
bool has_programs_userfaultfd(Pages pages);

/// As with_threads_stopped(). A thread that waits for the monitor stops only once it is served.
const char *pause_program(Ledger &ledger, FunctionRef<void(StoppedThreads)> work);

}  // namespace transom::memory
