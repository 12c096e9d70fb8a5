#pragma once

#include <string>

#include "base/function_ref.hpp"
#include "comm/communicator.hpp"

// Intercommunicators between groups that may know nothing of each other.
namespace transom::comm {

/// Sends bytes to the other group's root, and returns what that root has sent.
using Swap = FunctionRef<std::string(const std::string &)>;

/// Collective over both groups. Only the roots call `swap`, and the first call may make the way
/// between them. If any process fails, all do, provided that a root whose swap has failed breaks
/// that way.
CommunicatorPtr link(Communicator &local, int root, Swap swap);

}  // namespace transom::comm
