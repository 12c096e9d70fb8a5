#pragma once

#include <mpi.h>

#include <numeric>
#include <vector>

namespace transom::tools {

/// Each member's rank in another group, or MPI_UNDEFINED.
inline std::vector<int> ranks_within(MPI_Group group, MPI_Group other) {
  int size = 0;
  PMPI_Group_size(group, &size);
  std::vector<int> members(size);
  std::vector<int> ranks(size);
  std::iota(members.begin(), members.end(), 0);
  if (size > 0) PMPI_Group_translate_ranks(group, size, members.data(), other, ranks.data());
  return ranks;
}

/// Each member's rank in MPI_COMM_WORLD, which is negative for a process of another job. It frees
/// the group.
inline std::vector<int> world_ranks_of(MPI_Group group) {
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> ranks = ranks_within(group, world);
  PMPI_Group_free(&world);
  PMPI_Group_free(&group);
  return ranks;
}

/// The same for the ranks that a communicator's messages go to.
inline std::vector<int> peers_of(MPI_Comm comm) {
  int is_inter = 0;
  MPI_Group group = MPI_GROUP_NULL;
  PMPI_Comm_test_inter(comm, &is_inter);
  (is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
  return world_ranks_of(group);
}

}  // namespace transom::tools
