#pragma once

#include <array>
#include <atomic>
#include <thread>
#include <vector>

#include "transport/departures.hpp"
#include "transport/engine.hpp"
#include "transport/network/watcher.hpp"
#include "transport/outbox.hpp"
#include "transport/shared_channel.hpp"

// Private to this folder.
namespace transom::transport {

struct State {
  explicit State(bootstrap::Bootstrap &launcher);

  Channel &channel_to(int peer) {
    return host.local_rank_of(peer) >= 0 ? static_cast<Channel &>(shared) : *network;
  }

  bootstrap::Bootstrap &launcher;
  int rank;
  int size;
  Host host;
  SharedChannel shared;
  /// Null in a job of one host.
  std::unique_ptr<NetworkChannel> network;
  std::unique_ptr<Watcher> watcher;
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

/// In the library's own data, so that adopting the program's pages never moves it.
extern SpinLock engine_mutex;

}  // namespace transom::transport
