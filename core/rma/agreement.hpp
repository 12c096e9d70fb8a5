#pragma once

#include <optional>

#include "base/error.hpp"
#include "comm/communicator.hpp"

// A collective call that fails on one rank must fail on all, or the others would hang.
namespace transom::rma {

/// Collective. Throws on every rank if any has a fault.
void agree(comm::Communicator &communicator, const std::optional<Error> &fault);

}  // namespace transom::rma
