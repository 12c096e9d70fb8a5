#pragma once

#include <memory>

#include "comm/transfers.hpp"
#include "transport/engine_lock.hpp"

namespace transom::comm {

/// The space for buffered sends of a process, a session or a communicator. It lets messages of as
/// many bytes be pending as the program attached, but keeps them in memory of its own, which cannot
/// fragment. Call it without the engine lock.
class SendBuffer : public std::enable_shared_from_this<SendBuffer> {
 public:
  struct Space {
    void *address = nullptr;
    std::int64_t bytes = 0;
    bool is_unlimited = false;
  };

  /// Fails if there is one already.
  void attach(const Space &space);
  /// Waits for the pending messages. Empty if nothing was attached.
  Space detach();
  bool is_attached() const { return is_attached_.load(std::memory_order_acquire); }

  /// Copies the data, and fails if there is no room for it.
  void send(const Address &to, const Buffer &data);

  /// Completes when the messages that are pending now have left.
  std::shared_ptr<Request> start_flush();
  void flush() { start_flush()->wait(); }

 private:
  /// A message, or a flush that waits for the messages before it.
  struct Entry : ListHook<Entry> {
    bool is_flush = false;
  };
  class Message;
  class Flush;

  bool try_reserve(std::int64_t bytes);
  void complete_flushes() NEEDS_ENGINE_LOCK;

  // All under the engine lock.
  Space space_;
  std::atomic<bool> is_attached_{false};
  std::int64_t used_bytes_ = 0;
  List<Entry> pending_;
};

}  // namespace transom::comm
