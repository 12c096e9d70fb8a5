#pragma once

#include "rma/routes/outstanding.hpp"
#include "rma/routes/server.hpp"
#include "rma/target_table.hpp"

namespace transom::rma {

/// Where the messages for one window arrive, for as long as it lives.
class Inbox {
 public:
  /// Before the engine delivers a message.
  static void start();

  Inbox(const Members &members, Exposure &exposure, TargetTable &targets, Outstanding &outstanding,
        const std::span<NotificationCounter> &notifications);
  ~Inbox();

  void receive(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;

  void note_detach(std::int64_t first) NEEDS_ENGINE_LOCK;
  /// After that, it returns once no origin can reach the region by RDMA.
  void await_keys() WITHOUT_ENGINE_LOCK {
    if (keys_.has_any()) keys_.await_returns();
  }
  /// Before the window's last barrier, after which an origin may no longer answer.
  void end_renewals() WITHOUT_ENGINE_LOCK;

 private:
  const Members &members_;
  TargetTable &targets_;
  Outstanding &outstanding_;
  KeyService keys_;
  Server server_;
};

}  // namespace transom::rma
