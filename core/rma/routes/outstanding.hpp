#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "base/function_ref.hpp"
#include "rma/members.hpp"
#include "rma/target.hpp"

namespace transom::rma {

enum class Completion {
  /// The origin's buffers are free again.
  local,
  /// That, and the operations take effect before any later message to the same rank is read.
  ordered,
  /// They have taken effect.
  remote,
};

/// The operations of a window that have been started, by message or by RDMA, and not yet flushed.
class Outstanding {
 public:
  explicit Outstanding(std::shared_ptr<const Members> members) : members_(std::move(members)) {}

  bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }

  Link &link_to(Target &target) NEEDS_ENGINE_LOCK;
  RdmaLink &rdma_link_to(Target &target) NEEDS_ENGINE_LOCK;
  /// From here on a flush of the target has something to wait for.
  void add(Target &target) NEEDS_ENGINE_LOCK;
  static bool is_awaiting_lock(Target &target) NEEDS_ENGINE_LOCK;
  /// Lets the fast paths know if nothing is left, and no refusal waits to be raised.
  static void forget_if_settled(Target &target) NEEDS_ENGINE_LOCK;

  /// Waits, and leaves a refusal for the next flush.
  void settle(Target &target, Completion completion) WITHOUT_ENGINE_LOCK;
  /// Waits until a message sent now could no longer pass the operations on the target's memory.
  void settle_what_messages_could_pass(Target &target) WITHOUT_ENGINE_LOCK;
  /// Before doing that for many targets in turn: lets their round trips overlap.
  void hasten_all() WITHOUT_ENGINE_LOCK;

  /// These raise a refusal, if a target has sent one.
  void flush(Target &target, Completion completion) WITHOUT_ENGINE_LOCK;
  void flush_all(Completion completion) WITHOUT_ENGINE_LOCK;
  /// Runs `end_epoch` before it raises one, since other ranks may be waiting for that.
  void flush_all_then(Completion completion, FunctionRef<void()> end_epoch) WITHOUT_ENGINE_LOCK;

 private:
  struct Goal;

  static Goal goal_for(Target &target, Completion completion) NEEDS_ENGINE_LOCK;
  void await(const Goal &goal) const WITHOUT_ENGINE_LOCK;
  static void collect(Target &target) NEEDS_ENGINE_LOCK;

  std::atomic<bool> is_empty_{true};
  std::shared_ptr<const Members> members_;
  std::vector<Target *> targets_ GUARDED_BY_ENGINE_LOCK;
};

/// Completes this thread's mapped operations. Now and then it also serves other ranks.
void finish_mapped(Completion completion) WITHOUT_ENGINE_LOCK;

}  // namespace transom::rma
