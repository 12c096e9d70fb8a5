#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <unordered_map>
#include <vector>

#include "base/pool.hpp"
#include "transport/channel.hpp"

namespace transom::transport {

/// Holds the messages for which a channel has no room yet, in order for each peer.
class Outbox {
 public:
  /// As transport::send().
  bool send(Channel &channel, const Envelope &envelope, const datatype::Buffer &data,
            SendObserver *observer) NEEDS_ENGINE_LOCK {
    std::int64_t offset = 0;
    if (!holds_any_for(envelope.peer) && channel.send(envelope, data, offset)) [[likely]] {
      return true;
    }
    hold(channel, envelope, data, offset, observer);
    return observer == nullptr;
  }

  bool holds_any_for(int peer) const { return !queues_.empty() && queues_.contains(peer); }

  /// Returns true if anything left.
  bool drain() NEEDS_ENGINE_LOCK;

  /// Needs no lock.
  bool is_empty() const { return is_empty_.load(std::memory_order_relaxed); }

 private:
  struct Held {
    Envelope envelope;
    std::array<std::byte, max_header_bytes> header{};
    datatype::Buffer data{};
    std::int64_t offset = 0;
    SendObserver *observer = nullptr;
    datatype::DatatypePtr type{};
    PooledVector<std::byte> copy{};
  };

  struct Queue {
    Channel *channel = nullptr;
    std::deque<Held, PoolAllocator<Held>> messages;
  };

  void hold(Channel &channel, const Envelope &envelope, const datatype::Buffer &data,
            std::int64_t offset, SendObserver *observer);
  bool drain(int peer) NEEDS_ENGINE_LOCK;

  std::unordered_map<int, Queue, std::hash<int>, std::equal_to<>,
                     PoolAllocator<std::pair<const int, Queue>>>
      queues_;
  std::vector<int> draining_;
  std::atomic<bool> is_empty_{true};
};

}  // namespace transom::transport
