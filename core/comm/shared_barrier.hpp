#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "base/waiting.hpp"
#include "comm/context.hpp"
#include "comm/group.hpp"

namespace transom::comm {

/// A barrier in which the processes of a host meet at a counter in shared memory, and the first of
/// each host then runs a dissemination barrier with the others. Its size grows with the logarithm
/// of the hosts.
class SharedBarrier {
 public:
  /// One for each host. It starts as zeros.
  struct Counters {
    alignas(2 * cache_line) std::atomic<std::uint32_t> arrivals;
    alignas(2 * cache_line) std::atomic<std::uint32_t> releases;
  };

  /// `local` has the peers that share the counters, and `leaders` the first of each such list.
  SharedBarrier(Counters &counters, std::vector<int> local, const Group &leaders, Context context);
  /// Takes the engine lock.
  ~SharedBarrier();

  /// `subject` says where, such as "on window 'grid'".
  void wait(FunctionRef<std::string()> subject);

 private:
  struct Round {
    int destination;
    int source;
  };

  void meet_other_hosts(FunctionRef<std::string()> subject);
  void wake_local() const;

  Counters &counters_;
  std::vector<int> local_;
  bool is_leader_;
  bool spans_hosts_;
  std::vector<Round> rounds_;
  Context context_;
  std::uint32_t passes_ = 0;
};

}  // namespace transom::comm
