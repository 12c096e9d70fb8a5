#pragma once

#include <map>
#include <vector>

#include "tools/checker/process.hpp"
#include "tools/facts.hpp"

namespace transom::checker {

/// One whose processes all belong to this job. The others are not followed.
struct Communicator {
  /// The same on all its ranks.
  std::uint64_t identity = 0;
  /// Ranks of MPI_COMM_WORLD: the remote group, or else its own.
  std::vector<int> peers;
  bool is_inter = false;
  int rank = 0;

  std::uint64_t collectives = 0;
  /// All its ranks' clocks had at most so many lanes at the last barrier.
  std::size_t lanes = 0;
  /// The receives that are open, by the order of their posting.
  std::map<std::uint64_t, tools::Envelope> receives{};
  /// How many were made from it, for each set of members.
  std::map<std::uint64_t, std::uint64_t> children{};
};

/// Empty if it is not followed.
Shared<Communicator> find_communicator(MPI_Comm comm);

// These take the lock themselves.
void add_predefined_communicators();
/// A copy of the parent may be added before it can be used.
void add_communicator(MPI_Comm comm, MPI_Comm parent, bool is_copy);
/// Zero if it is not followed.
std::uint64_t identity_of(MPI_Comm comm);
/// Another thread's new communicator may already have the handle, and then stays.
void remove_communicator(MPI_Comm comm, std::uint64_t identity);

}  // namespace transom::checker
