#include "tools/checker/analysis/inbox.hpp"

#include <condition_variable>

#include "base/threads.hpp"
#include "tools/checker/analysis/batch.hpp"
#include "tools/checker/process.hpp"

namespace transom::checker {
namespace {

struct Inbox {
  std::mutex mutex;
  std::condition_variable closing;
  bool is_open = false;
  History history;
  std::unordered_map<int, BatchReader> readers;
  std::thread thread;
};
Lasting<Inbox> inbox;

void take_batch(int origin, const Words &batch) {
  inbox->readers[origin].read(batch,
                              [&](const Access &access) { inbox->history.add(origin, access); });
}

bool take_batches() {
  return batch_courier->receive([](int origin, const Words &batch) { take_batch(origin, batch); });
}

/// It polls, since a thread that waits in MPI would spin on a core that the program needs.
void serve_inbox() {
  constexpr std::chrono::microseconds shortest{500};
  constexpr std::chrono::microseconds longest{16'000};
  std::unique_lock lock(inbox->mutex);
  for (auto pause = longest;
       !inbox->closing.wait_for(lock, pause, [] { return !inbox->is_open; });) {
    pause = take_batches() ? std::max(pause / 2, shortest) : std::min(2 * pause, longest);
  }
}

}  // namespace

void open_inbox() {
  batch_courier->open(true);
  inbox->history.set_rank(own_rank);
  inbox->is_open = true;
  inbox->thread = start_library_thread("transom-check", serve_inbox);
}

void close_inbox() {
  {
    const std::lock_guard guard(inbox->mutex);
    inbox->is_open = false;
  }
  inbox->closing.notify_one();
  inbox->thread.join();
}

void drain_inbox() {
  const std::lock_guard guard(inbox->mutex);
  take_batches();
}

void deliver_own_batch(const Words &batch) {
  const std::lock_guard guard(inbox->mutex);
  take_batch(own_rank, batch);
  take_batches();
}

LockedHistory::LockedHistory() : guard_(inbox->mutex) {}

History *LockedHistory::operator->() const { return &inbox->history; }

}  // namespace transom::checker
