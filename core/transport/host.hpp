#pragma once

#include <atomic>
#include <vector>

#include "base/mapping.hpp"
#include "base/waiting.hpp"
#include "bootstrap/bootstrap.hpp"
#include "memory/host_file.hpp"
#include "transport/handover.hpp"
#include "transport/ring.hpp"

namespace transom::transport {

/// How the other ranks of a host reach one rank.
struct Mailbox {
  /// The program's threads sleep here while they wait in a call.
  alignas(2 * cache_line) Doorbell waiters;
  /// How many ranks have more for this ring than it has room for.
  std::atomic<int> blocked_senders;
  alignas(2 * cache_line) Doorbell progress_thread;
  /// A hint that one of the program's threads is polling now.
  alignas(2 * cache_line) std::atomic<bool> is_attended;
  std::atomic<int> blocked_receivers;
  Ring ring;

  /// Spares the first messages a page fault each.
  void map_eagerly();

  /// Gets some thread of that rank to serve its channels.
  void summon() {
    if (waiters.has_sleepers()) {
      waiters.ring();
    } else if (!is_attended.load(std::memory_order_relaxed)) {
      progress_thread.ring();
    }
  }
};

/// The ranks that share this rank's memory, and their mailboxes.
class Host {
 public:
  /// Publishes what join() needs. A fence of the launcher must come between the two.
  explicit Host(bootstrap::Bootstrap &launcher);
  void join(bootstrap::Bootstrap &launcher);

  const std::vector<int> &members() const { return members_; }
  /// Negative for a rank of another host.
  int local_rank_of(int peer) const { return local_ranks_[peer]; }
  Mailbox &mailbox(int local_rank) const { return mailboxes_[local_rank]; }
  Mailbox &own_mailbox() const { return *own_mailbox_; }

 private:
  struct Header;
  memory::host_file::Plan plan() const;
  void meet(Header &header) const;

  std::vector<int> members_;
  std::vector<int> local_ranks_;
  /// Until join().
  FileDescriptor file_;
  std::unique_ptr<Handover> handover_;
  Mapping mapping_;
  Mailbox *mailboxes_ = nullptr;
  Mailbox *own_mailbox_ = nullptr;
};

}  // namespace transom::transport
