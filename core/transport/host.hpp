#pragma once

#include <sched.h>

#include <atomic>
#include <optional>
#include <thread>
#include <vector>

#include "base/mapping.hpp"
#include "base/waiting.hpp"
#include "bootstrap/bootstrap.hpp"
#include "memory/host_file.hpp"
#include "transport/handover.hpp"
#include "transport/ring.hpp"
#include "transport/spreading.hpp"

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

/// The mailboxes of one job's ranks on this host.
class Mailboxes {
 public:
  /// Indexed by the processor's number.
  using Processors = std::array<std::atomic<bool>, CPU_SETSIZE>;

  struct alignas(Mailbox) Header {
    std::atomic<int> arrived;
    Doorbell all_arrived;
    /// Those that any rank may run on.
    Processors processors;
    Occupants occupants;
  };

  static std::uint64_t bytes_for(std::size_t ranks) {
    return sizeof(Header) + ranks * sizeof(Mailbox);
  }

  Mailboxes() = default;
  Mailboxes(int file, int ranks);

  int size() const { return size_; }
  Header &header() const { return *reinterpret_cast<Header *>(mapping_.data()); }
  Mailbox &operator[](int local_rank) const {
    return reinterpret_cast<Mailbox *>(mapping_.data() + sizeof(Header))[local_rank];
  }

 private:
  Mapping mapping_;
  int size_ = 0;
};

/// Whether these jobs' ranks outnumber the processors that they may use between them.
bool outnumber_processors(std::span<const Mailboxes *const> jobs);

/// The ranks of this job that share this rank's memory.
class Host {
 public:
  /// Publishes what join() needs. A fence of the launcher must come between the two.
  explicit Host(bootstrap::Bootstrap &launcher);
  void join(bootstrap::Bootstrap &launcher);

  const std::vector<int> &members() const { return members_; }
  int own_local_rank() const { return own_local_rank_; }
  const Mailboxes &mailboxes() const { return mailboxes_; }
  Mailbox &own_mailbox() const { return *own_mailbox_; }

  /// May move the thread that started MPI off a processor that it shares with another rank.
  void note_overdue_wait();

 private:
  memory::host_file::Dimensions dimensions() const;
  void meet();

  std::vector<int> members_;
  int own_local_rank_ = 0;
  /// Until join().
  FileDescriptor file_;
  std::unique_ptr<Handover> handover_;
  Mailboxes mailboxes_;
  Mailbox *own_mailbox_ = nullptr;
  std::thread::id main_thread_ = std::this_thread::get_id();
  Scheduler scheduler_;
  std::optional<Spreader> spreader_;
};

}  // namespace transom::transport
