#pragma once

#include <optional>

#include "comm/collective.hpp"

// The standard's collectives on either kind of communicator, as routines for a Collective to run.
// MPI_IN_PLACE is said by giving one buffer twice. Arguments that the standard ignores at a rank
// are ignored here.
namespace transom::comm {

/// The collective that runs a routine, and the communicator that it works on.
struct Scope {
  Collective &collective;
  const Communicator &communicator;

  Team local() const { return {collective, *communicator.group(), communicator.rank()}; }
  /// The local team, or the remote one of an intercommunicator.
  Team peers() const {
    return {collective, communicator.peers(), communicator.is_inter() ? -1 : communicator.rank()};
  }
};

Routine barrier(Scope scope);
Routine broadcast(Scope scope, const Buffer &data, int root);
Routine gather(Scope scope, const Buffer &mine, const Blocks &all, int root);
Routine scatter(Scope scope, const Blocks &all, const Buffer &mine, int root);
Routine allgather(Scope scope, const Buffer &mine, const Blocks &all);
/// In place if there are no outgoing blocks.
Routine alltoall(Scope scope, const std::optional<Blocks> &outgoing, const Blocks &incoming);
Routine exchange_with_neighbours(Scope scope, Blocks outgoing, Blocks incoming);

Routine reduce(Scope scope, const Buffer &mine, const Buffer &result, const Reducer &reducer,
               int root);
Routine allreduce(Scope scope, const Buffer &mine, const Buffer &result, const Reducer &reducer);
/// `parts` cuts `mine` into a block for each local rank.
Routine reduce_scatter(Scope scope, const Buffer &mine, const Blocks &parts, const Buffer &result,
                       const Reducer &reducer);
Routine scan(Scope scope, const Buffer &mine, const Buffer &result, const Reducer &reducer);
Routine exclusive_scan(Scope scope, const Buffer &mine, const Buffer &result,
                       const Reducer &reducer);

/// On an intercommunicator: every rank gets what rank 0 of the other side has in `ours`.
Routine swap_sides(Scope scope, Buffer ours, Buffer theirs);

}  // namespace transom::comm
