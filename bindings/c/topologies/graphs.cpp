#include "api/topologies.hpp"
#include "c/topologies/topology_of.hpp"

namespace transom::shim {
namespace {

const comm::Graph &graph_of(const CommObject &comm) {
  return topology_of<comm::GraphTopology>(comm, "graph").graph;
}

const comm::DistributedTopology &neighbours_of(const CommObject &comm) {
  return topology_of<comm::DistributedTopology>(comm, "distributed graph");
}

comm::Graph make_graph(const comm::Communicator &communicator, int nnodes, const int index[],
                       const int edges[]) {
  require_non_negative(nnodes, "nnodes", ErrorClass::argument);
  return {std::span(index, nnodes), edges, communicator.size()};
}

std::vector<int> checked_ranks(const comm::Communicator &communicator, const int *ranks,
                               MPI_Count count, const char *parameter) {
  if (count > 0) require_pointer(ranks, parameter);
  for (MPI_Count index = 0; index < count; ++index) {
    if (ranks[index] < 0 || ranks[index] >= communicator.size()) {
      fail(ErrorClass::rank, parameter, "[", index, "] is ", ranks[index],
           ", but the communicator has ", communicator.size(), " ranks");
    }
  }
  return {ranks, ranks + count};
}

std::vector<int> checked_amounts(const int *values, MPI_Count count, const char *parameter) {
  for (MPI_Count index = 0; index < count; ++index) {
    if (values[index] < 0) {
      fail(ErrorClass::argument, parameter, "[", index, "] is ", values[index],
           ", which is negative");
    }
  }
  return {values, values + count};
}

void require_weights(const int *weights, MPI_Count count, const char *parameter) {
  if (count == 0) return;
  require_pointer(weights, parameter);
  if (weights == MPI_WEIGHTS_EMPTY) {
    fail(ErrorClass::argument, parameter, " is MPI_WEIGHTS_EMPTY, but there are ", count, " edges");
  }
}

std::vector<int> checked_weights(const int *weights, MPI_Count count, const char *parameter) {
  if (weights == MPI_UNWEIGHTED) return {};
  require_weights(weights, count, parameter);
  return checked_amounts(weights, count, parameter);
}

}  // namespace

void topo_test(CommObject &comm, int *status) {
  *status = find_topology<comm::GridTopology>(comm)          ? MPI_CART
            : find_topology<comm::GraphTopology>(comm)       ? MPI_GRAPH
            : find_topology<comm::DistributedTopology>(comm) ? MPI_DIST_GRAPH
                                                             : MPI_UNDEFINED;
}

void graph_create(CommObject &comm_old, int nnodes, const int index[], const int edges[], int,
                  MPI_Comm *comm_graph) {
  *comm_graph = MPI_COMM_NULL;
  comm::Communicator &parent = require_intra(comm_old);
  *comm_graph = publish_communicator(attach_graph(parent, make_graph(parent, nnodes, index, edges)),
                                     comm_old);
}

void graph_map(CommObject &comm, int nnodes, const int index[], const int edges[], int *newrank) {
  const comm::Communicator &communicator = require_intra(comm);
  *newrank = mapped_rank(communicator, make_graph(communicator, nnodes, index, edges).size());
}

void graphdims_get(CommObject &comm, int *nnodes, int *nedges) {
  const comm::Graph &graph = graph_of(comm);
  *nnodes = graph.size();
  *nedges = static_cast<int>(graph.edges().size());
}

void graph_get(CommObject &comm, int maxindex, int maxedges, int index[], int edges[]) {
  const comm::Graph &graph = graph_of(comm);
  copy_out(graph.index(), maxindex, index);
  copy_out(graph.edges(), maxedges, edges);
}

void graph_neighbors_count(CommObject &comm, int rank, int *nneighbors) {
  *nneighbors = static_cast<int>(graph_of(comm).neighbours_of(rank).size());
}

void graph_neighbors(CommObject &comm, int rank, int maxneighbors, int neighbors[]) {
  copy_out(graph_of(comm).neighbours_of(rank), maxneighbors, neighbors);
}

void dist_graph_create_adjacent(CommObject &comm_old, int indegree, const int sources[],
                                const int sourceweights[], int outdegree, const int destinations[],
                                const int destweights[], const InfoObject &, int,
                                MPI_Comm *comm_dist_graph) {
  *comm_dist_graph = MPI_COMM_NULL;
  comm::Communicator &parent = require_intra(comm_old);
  require_non_negative(indegree, "indegree", ErrorClass::argument);
  require_non_negative(outdegree, "outdegree", ErrorClass::argument);
  comm::DistributedTopology own;
  own.is_weighted = sourceweights != MPI_UNWEIGHTED && destweights != MPI_UNWEIGHTED;
  own.sources = checked_ranks(parent, sources, indegree, "sources");
  own.destinations = checked_ranks(parent, destinations, outdegree, "destinations");
  own.source_weights = checked_weights(sourceweights, indegree, "sourceweights");
  own.destination_weights = checked_weights(destweights, outdegree, "destweights");
  if (!own.is_weighted && !(own.source_weights.empty() && own.destination_weights.empty())) {
    fail(ErrorClass::argument, "only one of sourceweights and destweights is MPI_UNWEIGHTED");
  }
  *comm_dist_graph = publish_communicator(attach_neighbours(parent, std::move(own)), comm_old);
}

void dist_graph_create(CommObject &comm_old, int n, const int sources[], const int degrees[],
                       const int destinations[], const int weights[], const InfoObject &, int,
                       MPI_Comm *comm_dist_graph) {
  *comm_dist_graph = MPI_COMM_NULL;
  comm::Communicator &parent = require_intra(comm_old);
  const std::vector<int> starts = checked_ranks(parent, sources, n, "sources");
  MPI_Count count = 0;
  for (const int degree : checked_amounts(degrees, n, "degrees")) count += degree;
  const std::vector<int> ends = checked_ranks(parent, destinations, count, "destinations");
  const std::vector<int> amounts = checked_weights(weights, count, "weights");

  std::vector<comm::Edge> edges;
  for (int node = 0; node < n; ++node) {
    for (int edge = 0; edge < degrees[node]; ++edge) {
      const std::size_t next = edges.size();
      edges.push_back({starts[node], ends[next], amounts.empty() ? 1 : amounts[next]});
    }
  }
  *comm_dist_graph =
      publish_communicator(attach_edges(parent, edges, weights != MPI_UNWEIGHTED), comm_old);
}

void dist_graph_neighbors_count(CommObject &comm, int *indegree, int *outdegree, int *weighted) {
  const comm::DistributedTopology &own = neighbours_of(comm);
  *indegree = static_cast<int>(own.sources.size());
  *outdegree = static_cast<int>(own.destinations.size());
  *weighted = own.is_weighted ? 1 : 0;
}

void dist_graph_neighbors(CommObject &comm, int maxindegree, int sources[], int sourceweights[],
                          int maxoutdegree, int destinations[], int destweights[]) {
  const comm::DistributedTopology &own = neighbours_of(comm);
  const auto wanted = [](const int *weights, int room, const std::vector<int> &known) {
    return weights == MPI_UNWEIGHTED ? 0 : std::min(room, static_cast<int>(known.size()));
  };
  const int in_weights = wanted(sourceweights, maxindegree, own.source_weights);
  const int out_weights = wanted(destweights, maxoutdegree, own.destination_weights);
  require_weights(sourceweights, in_weights, "sourceweights");
  require_weights(destweights, out_weights, "destweights");
  copy_out(own.sources, maxindegree, sources);
  copy_out(own.destinations, maxoutdegree, destinations);
  copy_out(own.source_weights, in_weights, sourceweights);
  copy_out(own.destination_weights, out_weights, destweights);
}

}  // namespace transom::shim
