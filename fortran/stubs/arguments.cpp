#include "stubs/arguments.hpp"

#include "stubs/errors.hpp"

namespace transom::fortran {
namespace {

struct Degrees {
  int in = 0;
  int out = 0;
};

/// Zeros without a topology, which the collective itself then refuses.
Degrees degrees_of(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  check(PMPI_Topo_test(comm, &topology));
  Degrees degrees;
  if (topology == MPI_CART) {
    int dimensions = 0;
    check(PMPI_Cartdim_get(comm, &dimensions));
    degrees.in = degrees.out = 2 * dimensions;
  } else if (topology == MPI_GRAPH) {
    int rank = 0;
    check(PMPI_Comm_rank(comm, &rank));
    check(PMPI_Graph_neighbors_count(comm, rank, &degrees.in));
    degrees.out = degrees.in;
  } else if (topology == MPI_DIST_GRAPH) {
    int is_weighted = 0;
    check(PMPI_Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &is_weighted));
  }
  return degrees;
}

}  // namespace

int peer_count(MPI_Comm comm) {
  int is_inter = 0;
  check(PMPI_Comm_test_inter(comm, &is_inter));
  int size = 0;
  check(is_inter != 0 ? PMPI_Comm_remote_size(comm, &size) : PMPI_Comm_size(comm, &size));
  return size;
}

int source_count(MPI_Comm comm) { return degrees_of(comm).in; }

int destination_count(MPI_Comm comm) { return degrees_of(comm).out; }

}  // namespace transom::fortran
