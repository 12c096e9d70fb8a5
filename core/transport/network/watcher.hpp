#pragma once

#include <atomic>
#include <thread>

#include "base/file_descriptor.hpp"
#include "base/waiting.hpp"
#include "transport/host.hpp"
#include "transport/network/network_channel.hpp"

namespace transom::transport {

/// Serves the network while none of the program's threads does. It cannot be the progress thread,
/// which sleeps on a futex and so cannot also sleep on a descriptor.
class Watcher {
 public:
  /// `serve` needs the engine lock, and returns true if anything moved.
  Watcher(NetworkChannel &network, Mailbox &mailbox, bool (*serve)());
  ~Watcher();
  Watcher(const Watcher &) = delete;
  Watcher &operator=(const Watcher &) = delete;

  /// While the program's threads poll, the watcher only naps: waking for each packet would take
  /// their core. Needs the engine lock.
  void note_poll() {
    if (has_polled_.load(std::memory_order_relaxed)) return;
    has_polled_ = true;
    // Polling can disarm the descriptor that it sleeps on.
    if (is_armed_) wake();
  }
  /// One of them is about to sleep.
  void take_over();

 private:
  void wake();
  void run();
  void sleep(int events, Nanoseconds limit);

  NetworkChannel &network_;
  Mailbox &mailbox_;
  bool (*serve_)();
  FileDescriptor alarm_;
  std::atomic<bool> has_polled_{false};
  std::atomic<bool> is_armed_{false};
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
};

}  // namespace transom::transport
