#pragma once

#include "rma/routes/messaged.hpp"
#include "rma/thread_state.hpp"

namespace transom::rma {

/// The route to neighbours: loads, stores and atomics on shared memory. Bytes that are not mapped
/// go as messages.
class MappedRoute final : public Route {
 public:
  MappedRoute(const Members &members, Bounds &bounds, Outstanding &outstanding,
              MessagedRoute &messaged)
      : members_(members), bounds_(bounds), outstanding_(outstanding), messaged_(messaged) {}

  RequestPtr issue(Target &target, const Transfer &transfer, const Place &place,
                   Purpose purpose) override;
  void lock(Target &target, const LockRequest &request) override;
  void unlock(Target &target, LockKind kind) override;
  void signal(Target &target, const Signal &signal) override;
  const std::atomic<std::uint32_t> &posts_from(const Target &target) const override {
    return members_.own_control().posts_from(target.index);
  }

  /// Unlocks a target that has nothing outstanding.
  void release(const Target &target, LockKind kind) const {
    // The release is a full fence.
    this_thread.has_stored = false;
    if (target.control->lock.unlock(kind)) [[unlikely]]
      hand_over_lock(members_, target.index);
  }

 private:
  RequestPtr find_span_and_issue(Target &target, const Transfer &transfer, const Place &place,
                                 Purpose purpose);
  void wait_in_queue(Target &target, const LockRequest &request);

  const Members &members_;
  Bounds &bounds_;
  Outstanding &outstanding_;
  MessagedRoute &messaged_;
};

}  // namespace transom::rma
