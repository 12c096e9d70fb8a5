#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// Copies to and from the private memory of this job's other ranks on this host. Any thread may
// call these, with the engine lock or without. After a failure, part may have been copied, and
// messages must carry all of it.
namespace transom::transport::single_copy {

/// False if it is known not to work.
bool may_reach(int peer);
bool read(int peer, std::uint64_t address, std::span<std::byte> to);
bool write(int peer, std::uint64_t address, std::span<const std::byte> from);

/// A hint that the peer is waiting in MPI on a core of its own, and so can share the work.
bool is_idle(int peer);

}  // namespace transom::transport::single_copy
