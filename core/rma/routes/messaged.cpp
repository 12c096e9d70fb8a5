#include "rma/routes/messaged.hpp"

#include <map>

#include "rma/thread_state.hpp"

namespace transom::rma {
namespace {

struct SentLocks {
  /// The last that the program has asked for by itself.
  std::weak_ptr<Link> last;
  /// Those that MPI_Win_lock_all has taken on first use.
  std::map<const Link *, std::weak_ptr<Link>> of_all;
};

/// The locks that this thread has sent in messages, on any window, until it awaits or unlocks them.
/// A union, so that it is not destroyed before the program's exit handlers run.
thread_local union Sent {
  ~Sent() {}
  SentLocks locks{};
} sent;

}  // namespace

void await_previous_lock() {
  if (!std::exchange(this_thread.has_unconfirmed_lock, false)) return;
  const SentLocks locks = std::exchange(sent.locks, {});
  if (const auto link = locks.last.lock()) link->await_lock();
  for (const auto &[address, weak_link] : locks.of_all) {
    if (const auto link = weak_link.lock()) link->await_lock();
  }
}

Link &MessagedRoute::begin_message(Target &target) {
  Link &link = outstanding_.link_to(target);
  outstanding_.add(target);
  target.span.store(&no_span, std::memory_order_relaxed);
  return link;
}

std::optional<RequestPtr> MessagedRoute::try_send(Target &target, const Transfer &transfer,
                                                  const Place &place, Purpose purpose) {
  Link &link = begin_message(target);
  if (!link.has_room_for(transfer)) return {};
  return link.send_transfer(transfer, place.offset, purpose.wants_request);
}

RequestPtr MessagedRoute::issue(Target &target, const Transfer &transfer, const Place &place,
                                Purpose purpose) {
  bounds_.check(target, transfer, place);
  while (true) {
    {
      const transport::EngineLock lock;
      if (auto request = try_send(target, transfer, place, purpose)) return std::move(*request);
    }
    outstanding_.settle(target, Completion::remote);
  }
}

void MessagedRoute::lock(Target &target, const LockRequest &request) {
  const transport::EngineLock lock;
  begin_message(target).send_lock(request.kind);
  const std::shared_ptr<Link> &link = target.state().link;
  (request.is_one_of_all ? sent.locks.of_all[link.get()] : sent.locks.last) = link;
  this_thread.has_unconfirmed_lock = true;
}

void MessagedRoute::unlock(Target &target, LockKind kind) {
  outstanding_.settle_what_messages_could_pass(target);
  const transport::EngineLock lock;
  SentLocks &locks = sent.locks;
  if (locks.last.lock() == target.state().link) locks.last.reset();
  locks.of_all.erase(target.state().link.get());
  this_thread.has_unconfirmed_lock = !locks.last.expired() || !locks.of_all.empty();
  begin_message(target).send_unlock(kind);
}

void MessagedRoute::signal(Target &target, const Signal &signal) {
  if (signal.kind != Signal::Kind::post) outstanding_.settle_what_messages_could_pass(target);
  const transport::EngineLock lock;
  switch (signal.kind) {
    case Signal::Kind::post:
      return outstanding_.link_to(target).send_post();
    case Signal::Kind::complete:
      return begin_message(target).send_complete();
    case Signal::Kind::notify:
      return begin_message(target).send_notify(signal.index, signal.touched);
  }
}

}  // namespace transom::rma
