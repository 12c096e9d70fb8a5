#include "rma/routes/messaged.hpp"

#include "rma/thread_state.hpp"

namespace transom::rma {
namespace {

/// The last lock that this thread sent in a message, on any window, until it unlocks it.
/// A union, so that it is not destroyed before the program's exit handlers run.
thread_local union LastSent {
  ~LastSent() {}
  std::weak_ptr<Link> link{};
} last_sent;

void forget_last_lock() {
  last_sent.link.reset();
  this_thread.has_unconfirmed_lock = false;
}

}  // namespace

void await_previous_lock() {
  if (!this_thread.has_unconfirmed_lock) return;
  const std::shared_ptr<Link> link = last_sent.link.lock();
  forget_last_lock();
  if (link) link->await_lock();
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
  if (request.is_one_of_all) return;
  last_sent.link = target.state().link;
  this_thread.has_unconfirmed_lock = true;
}

void MessagedRoute::unlock(Target &target, LockKind kind) {
  outstanding_.settle_what_messages_could_pass(target);
  const transport::EngineLock lock;
  if (last_sent.link.lock() == target.state().link) forget_last_lock();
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
