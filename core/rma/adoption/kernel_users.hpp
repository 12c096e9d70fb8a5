#pragma once

#include "base/function_ref.hpp"
#include "rma/adoption/pages.hpp"

// Other threads can be tied to a page inside the kernel, where no guard sees them. These functions
// allocate nothing, so they may run under a WriteGuard.
namespace transom::rma::adoption {

/// Direct I/O writes to a page after its system call has looked the address up.
bool may_have_direct_io();

/// Visits each futex word in the pages that a thread sleeps on by its page, not by its address, as
/// pthread_join and process-shared locks do. Returns false if the threads cannot be inspected.
bool visit_shared_futex_waits(Pages pages, FunctionRef<void(std::uint64_t)> visit);

}  // namespace transom::rma::adoption
