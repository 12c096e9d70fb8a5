#pragma once

#include <poll.h>

#include <optional>
#include <span>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/function_ref.hpp"
#include "comm/communicator.hpp"

// A bridge is a stream socket between the roots of two groups. It carries only what the groups need
// to reach each other.
namespace transom::processes {

/// Collective over both groups. Only the root calls `open_bridge`, and its error becomes that of
/// every member. A bridge that breaks raises `error_class`.
comm::CommunicatorPtr link_through(comm::Communicator &local, int root, ErrorClass error_class,
                                   FunctionRef<FileDescriptor()> open_bridge);

using Deadline = std::optional<Clock::time_point>;
/// None for zero.
Deadline after_seconds(double seconds);

/// As poll(), while the rank's communication goes on. False once the deadline has passed. The
/// subject is for the report of a hang.
bool await_events(std::span<pollfd> wanted, Deadline deadline, std::string_view subject);

}  // namespace transom::processes
