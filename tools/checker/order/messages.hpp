#pragma once

#include "tools/checker/order/communicators.hpp"

// A message orders its receive after its send, and a synchronous one also the end of its send after
// the posting of its receive.
namespace transom::checker {

/// A send or a receive. The communicator may be freed while it is open.
struct Endpoint {
  Shared<Communicator> communicator;
  tools::Envelope envelope;
  /// Of an open receive.
  std::uint64_t posting = 0;
};

Endpoint endpoint_of(tools::Envelope envelope);

/// Before the message goes.
void begin_send(const Endpoint &send);
/// After a synchronous send.
void end_synchronous_send(const Endpoint &send);

void begin_receive(Endpoint &receive);
/// Without a status, it matched nothing. A probe that leaves the message does not take its letter.
void end_receive(Endpoint &receive, const MPI_Status *status, bool takes = true);

}  // namespace transom::checker
