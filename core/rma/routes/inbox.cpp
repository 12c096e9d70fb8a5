#include "rma/routes/inbox.hpp"

#include <unordered_map>

#include "rma/routes/deadlock.hpp"

namespace transom::rma {
namespace {

struct Inboxes final : transport::Receiver {
  void receive(const transport::Fragment &fragment) override NEEDS_ENGINE_LOCK {
    const auto header = fragment.header_as<Header>();
    if (last == nullptr || last_window != header.window) {
      const auto found = by_window.find(header.window);
      if (found == by_window.end()) {
        // No wait depends on these, so they may outlive their window.
        if (header.verb == Verb::probe_waiter || header.verb == Verb::probe_lock ||
            is_about_keys(header.verb)) {
          return;
        }
        fail(ErrorClass::internal, "rank ", fragment.source,
             " addresses a window that does not exist");
      }
      std::tie(last_window, last) = *found;
    }
    last->receive(header, fragment);
  }

  static bool is_about_keys(Verb verb) {
    return verb == Verb::find_key || verb == Verb::key || verb == Verb::revoke_key ||
           verb == Verb::key_returned;
  }

  std::unordered_map<comm::Context, Inbox *> by_window;
  comm::Context last_window = 0;
  Inbox *last = nullptr;
};

Inboxes &inboxes() {
  static auto *instance = new Inboxes;
  return *instance;
}

}  // namespace

void Inbox::start() { transport::set_receiver(transport::Protocol::rma, inboxes()); }

Inbox::Inbox(const Members &members, Exposure &exposure, TargetTable &targets,
             Outstanding &outstanding, const std::span<NotificationCounter> &notifications)
    : members_(members),
      targets_(targets),
      outstanding_(outstanding),
      keys_(members, exposure),
      server_(members, exposure, keys_, notifications) {
  const transport::EngineLock lock;
  inboxes().by_window[members.id] = this;
}

Inbox::~Inbox() {
  const transport::EngineLock lock;
  inboxes().by_window.erase(members_.id);
  inboxes().last = nullptr;
  server_.stop();
  keys_.clear();
}

void Inbox::receive(const Header &header, const transport::Fragment &fragment) {
  if (header.rank < 0 || header.rank >= members_.size ||
      members_.peer_of(header.rank) != fragment.source) {
    fail(ErrorClass::internal, "rank ", fragment.source, " addresses a window that it is not in");
  }
  if (header.verb <= Verb::probe_lock) return server_.receive(header, fragment);
  if (header.verb == Verb::probe_waiter)
    return deadlock::LockWait::receive(header, text_in(fragment));
  Target &target = targets_.at(header.rank);
  if (header.verb <= Verb::region) return outstanding_.link_to(target).receive(header, fragment);
  if (header.verb == Verb::key)
    return outstanding_.rdma_link_to(target).learn_key(header, fragment);
  if (header.verb == Verb::revoke_key) {
    outstanding_.add(target);
    if (const auto &directory = target.state().directory) directory->forget_region(header.offset);
    return outstanding_.rdma_link_to(target).return_key(header);
  }
  if (header.verb != Verb::post)
    fail(ErrorClass::internal, "rank ", fragment.source, " sends an unknown one-sided message");
  ++target.posts;
}

void Inbox::note_detach(std::int64_t first) {
  server_.note_detach();
  keys_.revoke(first);
}

void Inbox::end_renewals() {
  const transport::EngineLock lock;
  transport::renew_keys_under_lock();
  keys_.end_renewals();
}

}  // namespace transom::rma
