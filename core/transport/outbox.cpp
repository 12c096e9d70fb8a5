#include "transport/outbox.hpp"

#include <algorithm>

#include "datatype/transfer.hpp"

namespace transom::transport {

void Outbox::hold(Channel &channel, const Envelope &envelope, const datatype::Buffer &data,
                  std::int64_t offset, SendObserver *observer) {
  Held message{.envelope = envelope, .data = data, .offset = offset, .observer = observer};
  if (observer == nullptr) {
    const std::int64_t rest = data.bytes() - offset;
    message.copy.resize(rest);
    if (rest != 0) datatype::pack(data, offset, message.copy.data(), rest);
    message.data = {message.copy.data(), rest};
    message.offset = 0;
  } else if (!data.type->is_predefined()) {
    message.type = data.type->shared_from_this();
  }

  Queue &queue = queues_[envelope.peer];
  if (queue.channel == nullptr) channel.set_blocked(envelope.peer, true);
  queue.channel = &channel;
  Held &held = queue.messages.emplace_back(std::move(message));
  std::copy(envelope.header.begin(), envelope.header.end(), held.header.begin());
  held.envelope.header = {held.header.data(), envelope.header.size()};
  is_empty_.store(false, std::memory_order_relaxed);
}

bool Outbox::drain(int peer) {
  Queue &queue = queues_.at(peer);
  bool has_moved = false;
  while (!queue.messages.empty()) {
    Held &held = queue.messages.front();
    const std::int64_t before = held.offset;
    if (!queue.channel->send(held.envelope, held.data, held.offset)) {
      return has_moved || held.offset != before;
    }
    has_moved = true;
    SendObserver *observer = held.observer;
    queue.messages.pop_front();
    if (observer != nullptr) observer->on_sent();
  }
  queue.channel->set_blocked(peer, false);
  queues_.erase(peer);
  return true;
}

bool Outbox::drain() {
  // An observer may send, and so add a queue.
  draining_.clear();
  for (const auto &[peer, queue] : queues_) draining_.push_back(peer);
  bool has_moved = false;
  for (const int peer : draining_) has_moved |= drain(peer);
  is_empty_.store(queues_.empty(), std::memory_order_relaxed);
  return has_moved;
}

}  // namespace transom::transport
