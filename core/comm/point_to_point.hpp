#pragma once

#include <optional>

#include "comm/transfers.hpp"

// Point-to-point calls on a communicator. Call them without the engine lock.
namespace transom::comm {

/// `rank` may be any_source or no_process.
inline Address address_of(const Communicator &communicator, int rank, int tag) {
  return {communicator.context(Traffic::point_to_point),
          rank < 0 ? rank : communicator.peers().job_rank(rank), tag};
}

/// The reverse.
inline int rank_of(const Communicator &communicator, const Address &address) {
  return address.peer < 0 ? address.peer : communicator.peers().rank_of(address.peer);
}

/// Does a whole standard-mode send if nothing need wait, and otherwise nothing.
bool send_at_once(const Address &to, const Buffer &data);

struct Probed {
  Address from;
  std::int64_t bytes = 0;
  /// Set by a matched probe. The caller owns it until it starts a Receive with it.
  Arrival *arrival = nullptr;
};

enum class Probing { peek, match };

/// Makes one round of progress if the message is not here yet.
std::optional<Probed> try_probe(const Address &from, Probing probing);
Probed probe(const Communicator &communicator, const Address &from, Probing probing);

}  // namespace transom::comm
