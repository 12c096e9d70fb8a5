#pragma once

#include <memory>
#include <span>
#include <vector>

#include "comm/communicator.hpp"

// Virtual topologies. Ranks are never reordered. The constructors check their arguments, and the
// attach_ functions are collective.
namespace transom::comm {

/// Ranks in row-major order.
class Grid {
 public:
  /// Fails if it needs more than `most_ranks`.
  Grid(std::vector<int> dims, std::vector<bool> periods, int most_ranks);

  int size() const { return size_; }
  int dimensions() const { return static_cast<int>(dims_.size()); }
  const std::vector<int> &dims() const { return dims_; }
  const std::vector<bool> &periods() const { return periods_; }

  std::vector<int> coordinates_of(int rank) const;
  int rank_at(std::span<const int> coordinates) const;
  /// no_process past an edge that is not periodic.
  int shifted(int rank, int dimension, std::int64_t steps) const;

 private:
  std::vector<int> dims_;
  std::vector<bool> periods_;
  std::vector<int> strides_;
  int size_ = 1;
};

class Graph {
 public:
  /// The edges of node n end at index[n].
  Graph(std::span<const int> index, const int *edges, int most_ranks);

  int size() const { return static_cast<int>(index_.size()); }
  const std::vector<int> &index() const { return index_; }
  const std::vector<int> &edges() const { return edges_; }
  std::span<const int> neighbours_of(int rank) const;

 private:
  std::vector<int> index_;
  std::vector<int> edges_;
};

struct GridTopology : Neighbourhood {
  GridTopology(Grid whole, int rank);
  Grid grid;
};

struct GraphTopology : Neighbourhood {
  GraphTopology(Graph whole, int rank);
  Graph graph;
};

/// Each rank knows only its own edges.
struct DistributedTopology : Neighbourhood {
  bool is_weighted = false;
  /// Empty unless weighted.
  std::vector<int> source_weights;
  std::vector<int> destination_weights;
};

struct Edge {
  int source;
  int destination;
  int weight;
};

/// Null for the ranks past the topology's size.
CommunicatorPtr attach_grid(Communicator &parent, Grid grid);
CommunicatorPtr attach_graph(Communicator &parent, Graph graph);
/// Splits a grid into those that span the dimensions kept.
CommunicatorPtr attach_subgrid(Communicator &parent, const Grid &grid, std::span<const int> keep);
CommunicatorPtr attach_neighbours(Communicator &parent, DistributedTopology neighbours);
/// Any rank may give any edge.
CommunicatorPtr attach_edges(Communicator &parent, std::span<const Edge> edges, bool is_weighted);

/// The `count` factors of a number that lie closest together, largest first.
std::vector<int> balanced_factors(int number, int count);

}  // namespace transom::comm
