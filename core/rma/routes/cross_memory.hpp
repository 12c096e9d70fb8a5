#pragma once

#include "rma/routes/route.hpp"

// Puts and gets on a neighbour's private memory, until it is adopted. The kernel copies once, and
// the target does nothing.
namespace transom::rma::cross_memory {

/// Whether that is likely to work, and to be quicker than a message.
bool suits(const Members &members, const Target &target, const Transfer &transfer);

/// The transfer must be in bounds. If it returns false, a message must carry all of it.
bool try_issue(const Members &members, Target &target, const Transfer &transfer,
               const Place &place) WITHOUT_ENGINE_LOCK;

}  // namespace transom::rma::cross_memory
