#pragma once

#include <optional>

#include "rma/routes/messaged.hpp"

namespace transom::rma {

/// The route to other hosts. Puts and gets go straight to and from the target's memory where the
/// network can do that and it costs less. All else goes as messages.
class RdmaRoute final : public Route {
 public:
  RdmaRoute(const Members &members, Bounds &bounds, Outstanding &outstanding,
            MessagedRoute &messaged)
      : members_(members), bounds_(bounds), outstanding_(outstanding), messaged_(messaged) {}

  RequestPtr issue(Target &target, const Transfer &transfer, const Place &place,
                   Purpose purpose) override;
  void lock(Target &target, const LockRequest &request) override;
  void unlock(Target &target, LockKind kind) override { messaged_.unlock(target, kind); }
  void signal(Target &target, const Signal &signal) override { messaged_.signal(target, signal); }
  const std::atomic<std::uint32_t> &posts_from(const Target &target) const override {
    return messaged_.posts_from(target);
  }

  static bool has_atomics_for(const datatype::Datatype &type) {
    return type.element() == datatype::Element::int64 ||
           type.element() == datatype::Element::uint64;
  }
  /// For a window that leaves such accumulates to the adapter. The target may be any rank.
  RequestPtr issue_atomics(Target &target, const Transfer &transfer, const Place &place,
                           Purpose purpose);

 private:
  enum class Attempt { started, too_early, unsuited };
  /// What an accumulate does to one of its elements.
  struct Element {
    std::int64_t offset;
    datatype::Operation operation;
    std::uint64_t operand;
    std::byte *result;
  };

  Attempt try_start(Target &target, const Transfer &transfer, const Place &place) NEEDS_ENGINE_LOCK;
  bool may_start(Target &target) NEEDS_ENGINE_LOCK;
  void await_readiness(Target &target) WITHOUT_ENGINE_LOCK;
  bool keeps_atomics(Target &target, const Transfer &transfer,
                     const Place &place) WITHOUT_ENGINE_LOCK;
  bool try_atomic(Target &target, std::int64_t offset, transport::rdma::WorkRequest operation,
                  std::byte *result) WITHOUT_ENGINE_LOCK;
  bool try_update(Target &target, const Transfer &transfer,
                  const Element &element) WITHOUT_ENGINE_LOCK;

  const Members &members_;
  Bounds &bounds_;
  Outstanding &outstanding_;
  MessagedRoute &messaged_;
};

}  // namespace transom::rma
