#pragma once

#include <mpi.h>

#include <cstdint>
#include <deque>
#include <vector>

#include "base/function_ref.hpp"

namespace transom::checker {

using Words = std::vector<std::uint64_t>;

/// Carries the checker's own messages, on a communicator of its own. One thread at a time may send,
/// and one may receive.
class Courier {
 public:
  /// Collective over the job. With receipts, a message is under way until it has been received.
  void open(bool wants_receipts);
  MPI_Comm communicator() const { return comm_; }

  void send(int rank, Words words);
  /// Forgets the oldest messages, as far as they are over.
  std::size_t count_under_way();
  /// Takes all that has arrived. False if there was nothing.
  bool receive(FunctionRef<void(int, const Words &)> take);

 private:
  struct Parcel {
    MPI_Request request;
    Words words;
  };

  MPI_Comm comm_ = MPI_COMM_NULL;
  bool wants_receipts_ = false;
  std::deque<Parcel> under_way_;
  Words arrived_;
};

/// Polls until the condition holds, and gives up the core more and more.
void wait_for(FunctionRef<bool()> condition);

}  // namespace transom::checker
