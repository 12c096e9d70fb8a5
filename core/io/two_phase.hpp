#pragma once

#include "io/access.hpp"
#include "io/agreement.hpp"
#include "io/domains.hpp"
#include "io/open_window.hpp"
#include "io/view.hpp"

namespace transom::io {

/// Collective reads and writes through the aggregators' windows. In each round of a write, every
/// rank puts its bytes where they lie in the round's chunks, and the aggregators write those while
/// the others go on to the next round. A read is the reverse. No rank learns another's view.
class TwoPhase {
 public:
  /// Collective. It fails on all ranks or on none.
  TwoPhase(comm::Communicator &communicator, Storage &storage, Domains domains);

  const Domains &domains() const { return domains_; }
  OpenWindow &window() { return window_; }

  /// Collective, one at a time. Each rank moves its own bytes where gathering would not pay. A
  /// rank that has a fault takes part with no data. The ranks must agree on the fault afterwards.
  comm::Routine move(comm::Scope scope, const View &view, const Access &access,
                     Hints::Choice choice, Moved &moved, Fault &fault);

 private:
  class Exchange;

  Storage &storage_;
  Domains domains_;
  /// This rank's place among the aggregators, or -1.
  std::int64_t place_;
  OpenWindow window_;
};

}  // namespace transom::io
