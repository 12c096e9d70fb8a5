#pragma once

#include <algorithm>

#include "c/communicators/comm_object.hpp"
#include "comm/topology.hpp"

namespace transom::shim {

/// Null unless the communicator has a topology of this kind.
template <class Topology>
const Topology *find_topology(const CommObject &comm) {
  return dynamic_cast<const Topology *>(comm.communicator->topology.get());
}

template <class Topology>
const Topology &topology_of(const CommObject &comm, const char *kind) {
  const auto *topology = find_topology<Topology>(comm);
  if (topology == nullptr) {
    fail(ErrorClass::topology, comm.communicator->description(), " has no ", kind, " topology");
  }
  return *topology;
}

/// As many values as the user has room for.
template <class Values>
void copy_out(const Values &values, int room, int *array) {
  std::copy_n(values.begin(), std::min<std::ptrdiff_t>(room, std::ssize(values)), array);
}

/// Ranks are never reordered, so a topology takes the first ones.
inline int mapped_rank(const comm::Communicator &communicator, int topology_size) {
  return communicator.rank() < topology_size ? communicator.rank() : MPI_UNDEFINED;
}

}  // namespace transom::shim
