#pragma once

#include "rma/routes/bounds.hpp"
#include "rma/routes/route.hpp"

namespace transom::rma {

/// Operations travel as messages, which the target's server applies in order.
class MessagedRoute final : public Route {
 public:
  MessagedRoute(Bounds &bounds, Outstanding &outstanding)
      : bounds_(bounds), outstanding_(outstanding) {}

  RequestPtr issue(Target &target, const Transfer &transfer, const Place &place,
                   Purpose purpose) override;
  void lock(Target &target, const LockRequest &request) override;
  void unlock(Target &target, LockKind kind) override;
  void signal(Target &target, const Signal &signal) override;
  const std::atomic<std::uint32_t> &posts_from(const Target &target) const override {
    return target.posts;
  }

  /// For a transfer that is in bounds. Empty if flow control asks for a flush first.
  std::optional<RequestPtr> try_send(Target &target, const Transfer &transfer, const Place &place,
                                     Purpose purpose) NEEDS_ENGINE_LOCK;

 private:
  Link &begin_message(Target &target) NEEDS_ENGINE_LOCK;

  Bounds &bounds_;
  Outstanding &outstanding_;
};

/// Waits until the last lock that this thread has asked for is granted. Programs avoid deadlock by
/// taking their locks in one order, so they must be granted in it.
void await_previous_lock() WITHOUT_ENGINE_LOCK;

}  // namespace transom::rma
