#pragma once

#include <memory>
#include <span>
#include <vector>

namespace transom::comm {

/// What one rank knows of its communicator's virtual topology. Duplicates share it.
struct Topology {
  enum class Kind { cartesian, graph, distributed_graph };
  /// Past the edge of a grid. It has the value of MPI_PROC_NULL.
  static constexpr int no_neighbour = -3;

  Kind kind = Kind::cartesian;
  /// This rank's neighbours, in the order of a neighbourhood collective's blocks. On a grid, both
  /// lists hold the lower and then the upper neighbour in each dimension.
  std::vector<int> sources;
  std::vector<int> destinations;

  // A grid.
  std::vector<int> dims;
  std::vector<bool> periods;

  // A graph: the edges of node n end at index[n].
  std::vector<int> index;
  std::vector<int> edges;

  // A distributed graph.
  bool is_weighted = false;
  std::vector<int> source_weights;
  std::vector<int> destination_weights;
};

using TopologyPtr = std::shared_ptr<const Topology>;

}  // namespace transom::comm
