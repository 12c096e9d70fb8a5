#include "base/counters.hpp"

#include <array>

namespace transom::counters {

constinit Counter errors("transom_errors", "Calls that raised an error.");
constinit Counter windows("transom_windows", "Windows made.");
constinit Counter adopted_bytes("transom_adopted_bytes", "Bytes of the program's memory adopted.");
constinit Counter network_messages("transom_network_messages", "Messages sent to other hosts.");
constinit Counter rdma_transfers("transom_rdma_transfers",
                                 "Puts, gets and atomics started by RDMA.");
constinit Counter registrations("transom_registrations", "Ranges of memory registered for RDMA.");
constinit Counter sleeps("transom_sleeps", "Times that a waiting thread went to sleep.");
constinit Counter wakeups("transom_wakeups", "Times that this process woke sleeping threads.");
constinit Counter paused_senders("transom_paused_senders",
                                 "Times that messages without a receive filled their memory here, "
                                 "so that a sender had to wait.");
constinit Counter closed_stripes("transom_closed_stripes",
                                 "Times that a long accumulate had to stop the processor's atomics "
                                 "on its part of a window.");
constinit Counter single_copies("transom_single_copies",
                                "Messages that were read straight from their sender's memory.");

std::span<Counter *const> all() {
  static constexpr std::array table{
      &errors, &windows, &network_messages, &rdma_transfers, &registrations, &adopted_bytes,
      &sleeps, &wakeups, &paused_senders,   &closed_stripes, &single_copies};
  return table;
}

}  // namespace transom::counters
