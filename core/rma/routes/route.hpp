#pragma once

#include "base/function_ref.hpp"
#include "rma/routes/outstanding.hpp"
#include "rma/target.hpp"

namespace transom::rma {

/// What a transfer's caller will do next.
struct Purpose {
  bool wants_request = false;
  /// A notification follows.
  bool is_notified = false;
};

inline constexpr auto keep_waiting = [] {};

struct LockRequest {
  LockKind kind;
  /// Otherwise the thread's next lock, on any window, is not asked for before this one is granted.
  bool is_one_of_all = false;
  /// If the call waits that long, it runs `on_impatience`, once, and waits on.
  Nanoseconds patience = forever;
  FunctionRef<void()> on_impatience = keep_waiting;
};

/// Adds one to a counter at the target.
struct Signal {
  enum class Kind { post, complete, notify };

  Kind kind;
  // Of a notification.
  int index = 0;
  /// The target counts it only if these bytes, if any, are still attached there.
  Range touched{};
  NotificationCounter *mapped_counters = nullptr;
};

/// One way to reach targets. It does not know which kind of epoch asks. A route may hand work to
/// the messaged one, so what they all leave unfinished is flushed in one place: Outstanding.
/// Any call may wait, so none may hold the engine lock.
class Route {
 public:
  /// Checks the bounds, and starts a transfer that is not empty. The request is null if it was not
  /// wanted, or if the transfer is locally complete already.
  virtual RequestPtr issue(Target &target, const Transfer &transfer, const Place &place,
                           Purpose purpose) = 0;
  /// It may return before the lock is granted, but no later operation takes effect until then.
  virtual void lock(Target &target, const LockRequest &request) = 0;
  /// It takes effect after all earlier operations on the target, and by the next flush.
  virtual void unlock(Target &target, LockKind kind) = 0;
  /// But for a post, it takes effect after all earlier operations on the target.
  virtual void signal(Target &target, const Signal &signal) = 0;
  /// How many times the target has posted to this rank.
  virtual const std::atomic<std::uint32_t> &posts_from(const Target &target) const = 0;

 protected:
  ~Route() = default;
};

}  // namespace transom::rma
