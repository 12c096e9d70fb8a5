#include "tools/checker/one_sided/locks.hpp"

#include "base/text.hpp"
#include "tools/checker/instrumentation/touches.hpp"
#include "tools/checker/order/board.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

/// Loads and stores may go unseen, so an epoch that allows them counts as reading and writing.
bool allows_loads_and_stores(const Window &window, int rank) {
  return rank == window.rank || window.flavor == MPI_WIN_FLAVOR_SHARED;
}

void begin_locked_use(Window &window, int rank, bool is_exclusive, const LockEpoch &epoch) {
  Target &target = window.targets[rank];
  target.lock = Lock::on(window.identity, rank, is_exclusive);
  target.epoch = epoch;
  target.has_read = false;
  target.has_written = allows_loads_and_stores(window, rank);
  if (target.has_written) note_read_under_lock(target);
}

/// An epoch is an access to the lock, at an address that no memory has.
void record_epoch(const Window &window, const Target &target, Stamp done) {
  const LockEpoch &epoch = target.epoch;
  // The same few sites come again and again.
  static const Source *last = nullptr;
  static std::tuple<Site, Function, bool> last_key;
  const std::tuple key{epoch.opener.site, epoch.opener.function, epoch.is_unchecked};
  if (std::exchange(last_key, key) != key || last == nullptr) {
    last = &source_of(
        epoch.opener.site, {epoch.is_unchecked ? Kind::unchecked_lock : Kind::lock},
        text(epoch.opener.name(), epoch.is_unchecked ? " asserts it" : " takes the lock"));
  }
  const std::uint64_t address = std::uint64_t{1} << 63 | window.identity >> 2;
  record(target.world_rank, {last,
                             {window.identity, {target.lock, {}}, {}, epoch.opened, done},
                             epoch.known,
                             {{address, address + 1}, {}}});
}

std::span<const int> locked_ranks(const Window &window, const int &rank) {
  if (rank == tools::every_rank) return window.locked_with_all;
  const bool is_locked =
      static_cast<std::size_t>(rank) < window.targets.size() && window.targets[rank].lock;
  return {&rank, is_locked ? 1U : 0U};
}

}  // namespace

void use_under_lock_all(Window &window, int rank) {
  window.locked_with_all.push_back(rank);
  begin_locked_use(window, rank, false, *window.lock_all);
}

Locks still_held(Locks locks) {
  if (locks.outer && std::ranges::count(*held_locks, locks.outer) == 0) locks.outer = {};
  return locks;
}

void note_read_under_lock(Target &target) {
  using board::Topic;
  target.has_read = has_read_under_lock = true;
  own_strand().suspect(board::slot_of(
      target.place, target.lock.is_exclusive() ? Topic::any_writer : Topic::exclusive_writer));
}

void after_lock(MPI_Win win, int rank, bool is_exclusive, int assertions, Call call) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) return acquire_published();
  if (rank == MPI_PROC_NULL) return;
  Strand &strand = own_strand();
  strand.resolve();
  const LockEpoch epoch{call, (assertions & MPI_MODE_NOCHECK) != 0, strand.now(), strand.known(),
                        releases};
  strand.advance();
  if (rank != tools::every_rank) {
    begin_locked_use(*window, rank, is_exclusive, epoch);
    held_locks->push_back(window->targets[rank].lock);
  } else {
    window->lock_all = epoch;
    for (int other = 0; other < std::ssize(window->targets); ++other) {
      if (allows_loads_and_stores(*window, other)) use_under_lock_all(*window, other);
    }
  }
  resolve_reads_under_locks();
}

Stamp before_unlock(MPI_Win win, int rank) {
  std::vector<int> to_flush;
  {
    const Guard guard;
    const Window *window = find_window(win);
    if (window == nullptr) {
      publish_clock();
      return {};
    }
    for (const int locked : locked_ranks(*window, rank)) {
      if (has_buffers_in_windows(window->targets[locked])) to_flush.push_back(locked);
    }
  }
  // The next holder of the lock may use those buffers, so the checker must be done with them.
  for (const int locked : to_flush) {
    const std::uint64_t serial = last_serial.load(std::memory_order_relaxed);
    if (PMPI_Win_flush_local(locked, win) == MPI_SUCCESS) after_flush({win, locked, true}, serial);
  }

  const Guard guard;
  const Window &window = *find_window(win);
  Strand &strand = own_strand();
  strand.resolve();
  record_touches();
  const Stamp done = strand.advance();
  for (const int locked : locked_ranks(window, rank)) {
    const Target &target = window.targets[locked];
    // A rank that hears of an epoch while it is open can only lock after it.
    if (!target.has_written && target.epoch.releases == releases) continue;
    strand.publish();
    board::mark(board::slot_of(target.place, board::Topic::any_writer));
    if (target.lock.is_exclusive())
      board::mark(board::slot_of(target.place, board::Topic::exclusive_writer));
  }
  strand.advance();
  return done;
}

void after_unlock(MPI_Win win, int rank, Stamp done) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) return acquire_published();
  complete_operations(*window, {win, rank, false}, UINT64_MAX, done);
  for (const int locked : locked_ranks(*window, rank)) {
    Target &target = window->targets[locked];
    record_epoch(*window, target, done);
    std::erase(*held_locks, std::exchange(target.lock, {}));
    target.epoch = {};
  }
  if (rank == tools::every_rank) {
    window->lock_all.reset();
    window->locked_with_all.clear();
  }
  window->last_store = nullptr;
  ship_if_due();
}

void after_flush(tools::Completion completion, std::uint64_t serial) {
  const Guard guard;
  Window *window = find_window(completion.win);
  if (window == nullptr) [[unlikely]]
    return acquire_published();
  complete_operations(*window, completion, serial, own_strand().advance());
}

/// The program may be polling with loads, for a remote write or for a neighbour's store.
void before_sync(MPI_Win win) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) {
    publish_clock();
    return acquire_published();
  }
  window->has_synced = true;
  window->last_store = nullptr;
  Strand &strand = own_strand();
  if (window->flavor == MPI_WIN_FLAVOR_SHARED) {
    const Slot stores = board::slot_of(window->identity, board::Topic::any_write);
    strand.resolve();
    strand.publish();
    board::mark(stores);
    strand.suspect(stores);
  }
  strand.suspect(board::slot_of(window->targets[window->rank].place, board::Topic::any_write));
  strand.advance();
}

}  // namespace transom::checker
