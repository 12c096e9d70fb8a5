#include "comm/topology.hpp"

#include <utility>

#include "base/error.hpp"
#include "comm/basic_collectives.hpp"
#include "comm/constructors.hpp"

namespace transom::comm {
namespace {

int wrapped(std::int64_t coordinate, int extent) {
  return static_cast<int>((coordinate % extent + extent) % extent);
}

void require_member(int rank, int size) {
  if (rank < 0 || rank >= size) {
    fail(ErrorClass::rank, "rank is ", rank, ", outside a topology of ", size, " ranks");
  }
}

template <class Topology, class Shape>
CommunicatorPtr attach(CommunicatorPtr communicator, Shape shape) {
  if (communicator) {
    communicator->topology = std::make_shared<Topology>(std::move(shape), communicator->rank());
  }
  return communicator;
}

CommunicatorPtr first_ranks(Communicator &parent, int count) {
  if (count == parent.size()) return duplicate(parent);
  return split(parent, parent.rank() < count ? 0 : -1, parent.rank());
}

}  // namespace

Grid::Grid(std::vector<int> dims, std::vector<bool> periods, int most_ranks)
    : dims_(std::move(dims)), periods_(std::move(periods)), strides_(dims_.size()) {
  for (int dimension = dimensions() - 1; dimension >= 0; --dimension) {
    const int extent = dims_[dimension];
    if (extent < 1) {
      fail(ErrorClass::dims, "dims[", dimension, "] is ", extent, ", but must be at least 1");
    }
    if (extent > most_ranks / size_) {
      fail(ErrorClass::argument, "the grid needs ", dimension > 0 ? "at least " : "",
           std::int64_t{extent} * size_, " ranks, but the communicator has ", most_ranks);
    }
    strides_[dimension] = size_;
    size_ *= extent;
  }
}

std::vector<int> Grid::coordinates_of(int rank) const {
  require_member(rank, size_);
  std::vector<int> coordinates(dims_.size());
  for (int dimension = 0; dimension < dimensions(); ++dimension) {
    coordinates[dimension] = rank / strides_[dimension] % dims_[dimension];
  }
  return coordinates;
}

int Grid::rank_at(std::span<const int> coordinates) const {
  int rank = 0;
  for (int dimension = 0; dimension < dimensions(); ++dimension) {
    const int coordinate = wrapped(coordinates[dimension], dims_[dimension]);
    if (coordinate != coordinates[dimension] && !periods_[dimension]) {
      fail(ErrorClass::argument, "coords[", dimension, "] is ", coordinates[dimension],
           ", outside a dimension of ", dims_[dimension], " that is not periodic");
    }
    rank += coordinate * strides_[dimension];
  }
  return rank;
}

int Grid::shifted(int rank, int dimension, std::int64_t steps) const {
  const int from = rank / strides_[dimension] % dims_[dimension];
  const int to = wrapped(from + steps, dims_[dimension]);
  if (to != from + steps && !periods_[dimension]) return no_process;
  return rank + (to - from) * strides_[dimension];
}

Graph::Graph(std::span<const int> index, const int *edges, int most_ranks) {
  if (std::ssize(index) > most_ranks) {
    fail(ErrorClass::argument, "the graph has ", index.size(), " nodes, but the communicator has ",
         most_ranks, " ranks");
  }
  int count = 0;
  for (const int end : index) {
    if (end < count) {
      fail(ErrorClass::argument, "index[", index_.size(), "] is ", end,
           ", but counts edges so far, and so must be at least ", count);
    }
    index_.push_back(count = end);
  }
  if (count > 0 && edges == nullptr) fail(ErrorClass::argument, "edges is a null pointer");
  for (const int node : std::span(edges, count)) {
    if (node < 0 || node >= size()) {
      fail(ErrorClass::argument, "edges[", edges_.size(), "] is ", node, ", outside a graph of ",
           size(), " nodes");
    }
    edges_.push_back(node);
  }
}

std::span<const int> Graph::neighbours_of(int rank) const {
  require_member(rank, size());
  return {edges_.begin() + (rank > 0 ? index_[rank - 1] : 0), edges_.begin() + index_[rank]};
}

GridTopology::GridTopology(Grid whole, int rank) : grid(std::move(whole)) {
  for (int dimension = 0; dimension < grid.dimensions(); ++dimension) {
    sources.push_back(grid.shifted(rank, dimension, -1));
    sources.push_back(grid.shifted(rank, dimension, 1));
  }
  destinations = sources;
  has_opposite_pairs = true;
}

GraphTopology::GraphTopology(Graph whole, int rank) : graph(std::move(whole)) {
  const std::span<const int> neighbours = graph.neighbours_of(rank);
  sources.assign(neighbours.begin(), neighbours.end());
  destinations = sources;
}

CommunicatorPtr attach_grid(Communicator &parent, Grid grid) {
  const int size = grid.size();
  return attach<GridTopology>(first_ranks(parent, size), std::move(grid));
}

CommunicatorPtr attach_graph(Communicator &parent, Graph graph) {
  const int size = graph.size();
  return attach<GraphTopology>(first_ranks(parent, size), std::move(graph));
}

CommunicatorPtr attach_subgrid(Communicator &parent, const Grid &grid, std::span<const int> keep) {
  std::vector<int> corner = grid.coordinates_of(parent.rank());
  std::vector<int> dims;
  std::vector<bool> periods;
  for (int dimension = 0; dimension < grid.dimensions(); ++dimension) {
    if (keep[dimension] == 0) continue;
    corner[dimension] = 0;
    dims.push_back(grid.dims()[dimension]);
    periods.push_back(grid.periods()[dimension]);
  }
  return attach<GridTopology>(split(parent, grid.rank_at(corner), parent.rank()),
                              Grid(std::move(dims), std::move(periods), grid.size()));
}

CommunicatorPtr attach_neighbours(Communicator &parent, DistributedTopology neighbours) {
  CommunicatorPtr communicator = duplicate(parent);
  communicator->topology = std::make_shared<DistributedTopology>(std::move(neighbours));
  return communicator;
}

CommunicatorPtr attach_edges(Communicator &parent, std::span<const Edge> edges, bool is_weighted) {
  std::vector<std::vector<int>> outgoing(parent.size());
  for (const auto [source, destination, weight] : edges) {
    const auto words = {source, destination, weight};
    outgoing[source].insert(outgoing[source].end(), words);
    if (destination != source) outgoing[destination].insert(outgoing[destination].end(), words);
  }
  // Both ends hear of parallel edges in one order, so their messages pair up.
  DistributedTopology own;
  own.is_weighted = is_weighted;
  for (const std::vector<int> &words : alltoall_lists(parent, outgoing)) {
    for (std::size_t at = 0; at < words.size(); at += 3) {
      const Edge edge{words[at], words[at + 1], words[at + 2]};
      if (edge.destination == parent.rank()) {
        own.sources.push_back(edge.source);
        if (is_weighted) own.source_weights.push_back(edge.weight);
      }
      if (edge.source == parent.rank()) {
        own.destinations.push_back(edge.destination);
        if (is_weighted) own.destination_weights.push_back(edge.weight);
      }
    }
  }
  return attach_neighbours(parent, std::move(own));
}

}  // namespace transom::comm
