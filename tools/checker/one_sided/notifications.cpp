#include "tools/checker/one_sided/notifications.hpp"

#include "tools/checker/analysis/inbox.hpp"
#include "tools/checker/order/board.hpp"
#include "tools/checker/order/letters.hpp"

namespace transom::checker {
namespace {

std::uint64_t counter_channel(const Window &window, int counter) {
  return mix(window.counter_set, counter, 'n') | 1;
}

Slot counter_slot(const Target &target, int counter) {
  return board::slot_of(target.place, board::Topic::first_counter, counter);
}

}  // namespace

/// Other ranks may add to the counter too, so the ordinal is the least count that can include it.
Signal announce_notification(const Window &window, const Target &target, int counter) {
  Strand &strand = own_strand();
  strand.publish();
  board::mark(counter_slot(target, counter));
  const auto sent = target.notifications.find(counter);
  return {counter_channel(window, counter),
          (sent != target.notifications.end() ? sent->second : 0) + 1};
}

void after_counter_read(MPI_Win win, int counter, MPI_Count value, bool is_reset) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) return acquire_published();
  std::uint64_t &taken = window->taken_counts[counter];
  const std::uint64_t total = taken + value;
  if (is_reset) taken = total;
  if (total == 0) return;
  Strand &strand = own_strand();
  strand.suspect(counter_slot(window->targets[window->rank], counter));
  strand.resolve();
  LockedHistory()->observe(window->identity, {counter_channel(*window, counter), total},
                           strand.now());
}

void after_new_counters(MPI_Win win) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) return;
  ++window->counter_set;
  window->taken_counts.clear();
  for (Target &target : window->targets) target.notifications.clear();
}

}  // namespace transom::checker
