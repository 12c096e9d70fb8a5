#pragma once

#include <cstddef>
#include <span>

#include "comm/communicator.hpp"

// Blocking collectives on plain bytes, for the core's own use on intracommunicators.
namespace transom::comm {

/// Whether it is true on any rank.
bool holds_anywhere(Communicator &communicator, bool condition);
void allgather_bytes(Communicator &communicator, const void *mine, void *all,
                     std::size_t bytes_each);
/// The same among the members on this host, in a context that only they use.
void allgather_bytes_on_host(const Communicator &communicator, Context context, const void *mine,
                             void *all, std::size_t bytes_each);
/// Replaces each word by the largest that any rank has there.
void allreduce_largest(Communicator &communicator, std::span<std::uint64_t> words);
void broadcast_bytes(Communicator &communicator, void *data, std::size_t bytes, int root);
/// Element r of `outgoing` is for rank r, and element r of the result is from it.
std::vector<std::vector<int>> alltoall_lists(Communicator &communicator,
                                             const std::vector<std::vector<int>> &outgoing);

}  // namespace transom::comm
