#pragma once

#include <vector>

#include "tools/checker/order/communicators.hpp"

// A collective orders a rank after those whose data it depends on, and no others. All here takes
// the lock itself.
namespace transom::checker {

/// Who hears from whom in one collective, as ranks of MPI_COMM_WORLD.
struct Exchange {
  /// Zero if the communicator is not followed.
  std::uint64_t channel = 0;
  std::vector<int> sources;
  std::vector<int> destinations;
};

/// Each takes the communicator's next channel.
Exchange plan_exchange(MPI_Comm comm, tools::DataFlow flow, int root);
void begin_exchange(const Exchange &exchange);
void end_exchange(const Exchange &exchange);

/// Around a blocking collective.
void before_collective(MPI_Comm comm);
void after_collective(MPI_Comm comm, tools::DataFlow flow, int root);

using BarrierFlags = std::array<std::uint64_t, 2>;

/// Joins the clocks of all members of an intracommunicator, which may be a window's. Returns the
/// greatest of each of their `flags`.
BarrierFlags join_all(MPI_Comm comm, std::size_t &lanes, std::uint64_t window,
                      BarrierFlags flags = {});

}  // namespace transom::checker
