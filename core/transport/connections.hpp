#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string_view>

#include "memory/shared_file.hpp"
#include "transport/departures.hpp"
#include "transport/engine_lock.hpp"
#include "transport/host.hpp"
#include "transport/lifelines.hpp"
#include "transport/processes.hpp"

namespace transom::transport {

/// The part of another job that runs on this host.
struct NeighbourJob {
  NeighbourJob(FileDescriptor shared, FileDescriptor lifeline, int ranks)
      : file(std::move(shared)),
        mailboxes(file.descriptor(), ranks),
        lifeline(std::move(lifeline)) {}

  memory::SharedFile file;
  Mailboxes mailboxes;
  /// That of one rank, since the launcher ends them all if any fails.
  FileDescriptor lifeline;
  /// Its processes that this one can reach.
  std::set<int> peers;
};

/// Each introduction makes both processes owe a goodbye. They are counted, because a goodbye may
/// still be on its way when the two are introduced again.
struct ForeignProcess {
  ProcessName name{};
  std::atomic<int> pins{0};
  int holds = 0;
  std::int64_t goodbyes_owed = 0;
  std::int64_t goodbyes_due = 0;
  bool is_leaving = false;
  /// Whether a channel knows it.
  bool is_reachable = false;
  /// Null on another host.
  NeighbourJob *job = nullptr;
};

/// The life of foreign processes in the table.
class Connections {
 public:
  bool has_neighbour(std::uint64_t job) const NEEDS_ENGINE_LOCK {
    return neighbours_.contains(job);
  }
  /// One of its processes must be added under the same lock.
  void add_neighbour(std::uint64_t job, std::unique_ptr<NeighbourJob> &neighbour) NEEDS_ENGINE_LOCK;

  struct Added {
    int peer;
    /// False if the channels knew it already.
    bool is_new;
  };
  /// Counts an introduction, and holds the process once. The card is that of its network channel.
  Added add(ProcessName name, int host, int local_rank, std::string_view card) NEEDS_ENGINE_LOCK;
  /// Undoes add(), for an introduction that has failed on both sides.
  void withdraw(int peer) NEEDS_ENGINE_LOCK;
  void release(int peer) NEEDS_ENGINE_LOCK;
  /// Frees the numbers of processes whose last pins have gone since they disconnected.
  void remove_lingering() NEEDS_ENGINE_LOCK;

  /// Whether it is foreign, and will send nothing more.
  bool has_left(int peer) const NEEDS_ENGINE_LOCK;
  void receive(int peer, const DepartureHeader &header) NEEDS_ENGINE_LOCK;

  /// Tells the connected processes that this one has called MPI_Finalize.
  void begin_leaving() NEEDS_ENGINE_LOCK;
  /// Says goodbye to each of them once it is leaving too. Call it without the lock.
  void leave() WITHOUT_ENGINE_LOCK;

  /// Ends with the engine. It is made without the lock, before the first neighbour is added.
  std::unique_ptr<Lifelines> lifelines;
  static void on_hang_up(std::uint64_t job);

 private:
  void say_goodbye(int peer) NEEDS_ENGINE_LOCK;
  void lose(int peer) NEEDS_ENGINE_LOCK;
  bool try_remove(int peer) NEEDS_ENGINE_LOCK;
  void settle(int peer) NEEDS_ENGINE_LOCK;
  void recount_processors() const NEEDS_ENGINE_LOCK;
  int find_abandoned_peer(std::uint64_t job) const NEEDS_ENGINE_LOCK;
  void wait_for_each(bool (*is_done)(int peer), const char *subject) WITHOUT_ENGINE_LOCK;

  std::map<ProcessName, int> peers_;
  std::map<int, ForeignProcess> processes_;
  std::map<std::uint64_t, std::unique_ptr<NeighbourJob>> neighbours_;
  /// Disconnected, but still pinned or still in a channel's queues.
  std::set<int> lingering_;
  /// Grows whenever a foreign process moves towards its end.
  std::atomic<std::uint64_t> changes_{0};
};

}  // namespace transom::transport
