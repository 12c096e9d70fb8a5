#pragma once

#include <atomic>
#include <thread>

#include "base/file_descriptor.hpp"
#include "base/relaxed.hpp"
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

  /// Covers one MPI call that serves the channels. While such calls follow each other closely, the
  /// watcher only naps, since waking for each packet would take their core. Otherwise it is back on
  /// watch as each one ends.
  class Visit {
   public:
    /// The watcher may be null.
    explicit Visit(Watcher *watcher) : watcher_(watcher) {
      if (watcher_ != nullptr) watcher_->begin_visit();
    }
    ~Visit() {
      if (watcher_ != nullptr) watcher_->end_visit();
    }
    Visit(const Visit &) = delete;
    Visit &operator=(const Visit &) = delete;

   private:
    Watcher *watcher_;
  };

  /// One of the program's threads is serving the channels.
  void note_poll() { has_polled_.store(true, std::memory_order_relaxed); }
  /// One of them is about to sleep.
  void take_over();
  /// After another thread has polled, which can disarm the descriptors that the watcher sleeps on.
  void keep_armed() NEEDS_ENGINE_LOCK;
  /// Something has begun that those descriptors may not cover.
  void note_work() {
    if (is_armed_ && is_armed_.exchange(false)) wake();
  }

 private:
  void begin_visit();
  void end_visit();
  int arm() NEEDS_ENGINE_LOCK;
  void wake();
  void run();
  void sleep(int events, int rdma_events, Nanoseconds limit);

  NetworkChannel &network_;
  Mailbox &mailbox_;
  bool (*serve_)();
  FileDescriptor alarm_;
  std::atomic<bool> has_polled_{false};
  std::atomic<bool> is_armed_{false};
  /// It sleeps with no timer, and so would not notice a silent peer.
  std::atomic<bool> is_untimed_{false};
  int rdma_events_ = -1;
  Relaxed<Clock::time_point> left_at_;
  Relaxed<Clock::time_point> last_gap_at_;
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
};

}  // namespace transom::transport
