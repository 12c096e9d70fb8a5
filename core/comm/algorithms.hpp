#pragma once

#include <optional>

#include "comm/collective.hpp"

// Collective algorithms on one team. Every member must choose alike, so each picks its method from
// the team's size and the data's alone. An input and an output may be the same memory where the
// standard allows MPI_IN_PLACE.
namespace transom::comm::algorithms {

/// Up to this size, a team sends small data directly from each member to each. That takes one
/// round, so each rank of a crowded host needs its core only once.
inline constexpr int small_team = 8;
/// Data up to this size costs less to move than a round costs to wait for.
inline constexpr std::int64_t small_bytes = 8 << 10;

Routine barrier(Team team);
Routine broadcast(Team team, Buffer data, int root);

/// The root's part. The team may be the other side of an intercommunicator.
Routine gather_from(Team team, Buffer mine, Blocks all);
Routine scatter_to(Team team, Blocks all, Buffer mine);
/// The part of the others.
Routine send_to(Team team, int peer, Buffer data);
Routine receive_from(Team team, int peer, Buffer buffer);

/// Sends a block to each peer, and receives one from each. Without outgoing blocks, the incoming
/// ones are replaced. `peers` is `team` itself, or the other side of an intercommunicator.
Routine exchange(Team team, Team peers, std::optional<Blocks> outgoing, Blocks incoming);
Routine allgather(Team team, Buffer mine, Blocks all);

/// Only the root uses `result`.
Routine reduce(Team team, Buffer mine, Buffer result, const Reducer &reducer, int root);
Routine allreduce(Team team, Buffer mine, Buffer result, const Reducer &reducer);
/// `parts` cuts `mine` into a block for each member.
Routine reduce_scatter(Team team, Buffer mine, Blocks parts, Buffer result, const Reducer &reducer);
Routine scan(Team team, Buffer mine, Buffer result, const Reducer &reducer);
Routine exclusive_scan(Team team, Buffer mine, Buffer result, const Reducer &reducer);

/// Rank 0 cuts `whole` into blocks with the counts of `parts`, and sends one to each member.
Routine scatter_parts(Team team, Buffer whole, Blocks parts, Buffer mine);

}  // namespace transom::comm::algorithms
