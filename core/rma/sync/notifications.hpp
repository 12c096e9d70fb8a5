#pragma once

#include <memory>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "memory/block_pool.hpp"
#include "rma/sync/active.hpp"

namespace transom::rma {

/// Counters that tell a target of the transfers that have reached it.
class Notifications {
 public:
  Notifications(const Members &members, Outstanding &outstanding, Active &active)
      : members_(members), outstanding_(outstanding), active_(active) {}

  /// Collective.
  void set_count(int count);
  int count_at(int rank) const;
  void check_index(int rank, int index) const;
  /// After the transfer has been issued.
  void notify(Target &target, const Transfer &transfer, int index);

  std::int64_t value(int index, bool resets);
  std::int64_t wait(int index, std::int64_t threshold);
  /// For the server, which reads it with the engine lock held.
  const std::span<NotificationCounter> &own_counters() const { return own_; }

 private:
  std::atomic<std::int64_t> &own_counter(int index);

  const Members &members_;
  Outstanding &outstanding_;
  Active &active_;
  std::unique_ptr<comm::Communicator> communicator_;
  PerRank<int> counts_;
  std::span<NotificationCounter> own_;
  memory::SharedBlock block_;
  /// The counters of each neighbour, or null where they could not be mapped.
  std::vector<std::shared_ptr<std::byte>> views_;
};

}  // namespace transom::rma
