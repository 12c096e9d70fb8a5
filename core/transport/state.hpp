#pragma once

#include <array>
#include <atomic>
#include <thread>
#include <vector>

#include "base/biased_lock.hpp"
#include "transport/connections.hpp"
#include "transport/departures.hpp"
#include "transport/engine.hpp"
#include "transport/host_keys.hpp"
#include "transport/network/watcher.hpp"
#include "transport/outbox.hpp"
#include "transport/process_table.hpp"
#include "transport/shared_channel.hpp"

// Private to this folder.
namespace transom::transport {

/// Owns a part that may be made while other threads run.
template <class Part>
class LatePart {
 public:
  LatePart &operator=(std::unique_ptr<Part> part) {
    delete part_.exchange(part.release());
    return *this;
  }
  void reset() { *this = nullptr; }

  explicit operator bool() const { return get() != nullptr; }
  Part *get() const { return part_.load(std::memory_order_acquire); }
  Part *operator->() const { return get(); }
  Part &operator*() const { return *get(); }

 private:
  std::atomic<Part *> part_{nullptr};
};

struct State {
  explicit State(bootstrap::Bootstrap &launcher);

  bool job_spans_hosts() const { return std::ssize(host.members()) != size; }
  void open_network();
  std::uint64_t join_job();

  bootstrap::Bootstrap &launcher;
  int rank;
  int size;
  ProcessTable table;
  Host host;
  HostKeys host_keys;
  /// Null until this process has a peer on another host.
  LatePart<NetworkChannel> network;
  LatePart<Watcher> watcher;
  std::uint64_t job;
  SharedChannel shared;
  Connections connections;
  bool has_met_other_jobs = false;
  Outbox outbox;
  Departures departures;
  int starting_thread = gettid();
  std::array<Receiver *, protocol_count> receivers{};
  std::vector<Task *> tasks;
  std::atomic<Service *> service{nullptr};
  std::thread progress_thread;
  std::atomic<bool> is_stopping{false};
};

/// Never destroyed: the progress thread still runs if the program exits without MPI_Finalize.
extern State *state;

/// One round of progress. Returns true if anything moved.
bool serve_channels() noexcept NEEDS_ENGINE_LOCK;

/// In the library's own data, so that adopting the program's pages never moves it.
extern BiasedLock engine_mutex;

}  // namespace transom::transport
