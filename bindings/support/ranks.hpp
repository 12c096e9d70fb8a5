#pragma once

#include <mpi.h>

// What the description's rules for buffers ask about a communicator. An invalid one has no ranks,
// and the call itself then refuses it.
namespace transom::support {

bool is_intra(MPI_Comm comm);
/// MPI_UNDEFINED for an invalid communicator.
int own_rank(MPI_Comm comm);

/// The size of the local group.
int member_count(MPI_Comm comm);
/// The size of the remote group, or of the only one.
int peer_count(MPI_Comm comm);
/// Without a topology these are 0.
int source_count(MPI_Comm comm);
int destination_count(MPI_Comm comm);
int dimension_count(MPI_Comm comm);

bool is_root(MPI_Comm comm, int root);
/// Whether this rank has data for the root, or gets some from it.
inline bool is_leaf(int root) { return root != MPI_ROOT && root != MPI_PROC_NULL; }

/// This rank's entry in an array that has one for each member.
template <class Count>
MPI_Count own_count(const Count *counts, MPI_Comm comm) {
  const int rank = own_rank(comm);
  return rank == MPI_UNDEFINED ? 0 : counts[rank];
}

}  // namespace transom::support
