#include "support/ranks.hpp"

namespace transom::support {
namespace {

int ask(int (*query)(MPI_Comm, int *), MPI_Comm comm, int otherwise = 0) {
  int answer = 0;
  return comm != MPI_COMM_NULL && query(comm, &answer) == MPI_SUCCESS ? answer : otherwise;
}

struct Degrees {
  int in = 0;
  int out = 0;
};

Degrees degrees_of(MPI_Comm comm) {
  Degrees degrees;
  const int topology = ask(PMPI_Topo_test, comm, MPI_UNDEFINED);
  if (topology == MPI_CART) {
    degrees.in = degrees.out = 2 * ask(PMPI_Cartdim_get, comm);
  } else if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, own_rank(comm), &degrees.in);
    degrees.out = degrees.in;
  } else if (topology == MPI_DIST_GRAPH) {
    int is_weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &is_weighted);
  }
  return degrees;
}

}  // namespace

bool is_intra(MPI_Comm comm) { return ask(PMPI_Comm_test_inter, comm) == 0; }

int own_rank(MPI_Comm comm) { return ask(PMPI_Comm_rank, comm, MPI_UNDEFINED); }

int member_count(MPI_Comm comm) { return ask(PMPI_Comm_size, comm); }

int peer_count(MPI_Comm comm) {
  return ask(is_intra(comm) ? PMPI_Comm_size : PMPI_Comm_remote_size, comm);
}

int source_count(MPI_Comm comm) { return degrees_of(comm).in; }

int destination_count(MPI_Comm comm) { return degrees_of(comm).out; }

int dimension_count(MPI_Comm comm) {
  return ask(PMPI_Topo_test, comm, MPI_UNDEFINED) == MPI_CART ? ask(PMPI_Cartdim_get, comm) : 0;
}

bool is_root(MPI_Comm comm, int root) {
  return root == MPI_ROOT || (root >= 0 && root == own_rank(comm) && is_intra(comm));
}

}  // namespace transom::support
