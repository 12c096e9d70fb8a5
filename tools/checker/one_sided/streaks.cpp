#include "tools/checker/one_sided/streaks.hpp"

#include "tools/checker/one_sided/locks.hpp"

namespace transom::checker {
namespace {

/// All its sides are the same few bytes, at the start of their buffers.
bool suits_streak(const Plan &plan, tools::Effect effect) {
  const Run bytes = plan.target.shape.hull;
  const auto is_alike = [&](const Plan::Side &side, bool is_expected) {
    return is_expected ? side.shape.hull == bytes && !side.shape.layout : side.source == nullptr;
  };
  return is_atomic(plan.kind) && plan.faults.empty() && bytes.first == 0 && bytes.end > 0 &&
         bytes.end <= 16 && !plan.target.shape.layout &&
         is_alike(plan.origin, is_write(plan.kind)) &&
         is_alike(plan.result, effect != tools::Effect::accumulate);
}

/// A flush that finds other operations must give them a tick.
bool has_other_operations(const Window &window, int rank) {
  const auto has_any = [&](int listed) {
    const OpenOperations &open = window.targets[listed].operations;
    return !open.list.empty() || !open.bundles.empty();
  };
  return rank != tools::every_rank ? has_any(rank) : std::ranges::any_of(window.listed, has_any);
}

bool try_to_complete(const QuickOperation &quick, std::uint64_t length, bool is_local) {
  const auto run_at = [&](std::uint64_t first) { return Run{first, first + length}; };
  const auto is_unchanged = [&](std::uint64_t first, std::uint64_t checksum) {
    return first == 0 || checksum_of(run_at(first)) == checksum;
  };
  if (!is_unchanged(quick.origin, quick.origin_checksum) ||
      !is_unchanged(quick.compared, quick.compared_checksum) ||
      (quick.result != 0 ? !try_to_deliver(run_at(quick.result), quick.stage) : is_local)) {
    return false;
  }
  if (quick.result != 0) pool::release(quick.stage, 1);
  quick.target->merger->bytes.add_scattered(run_at(quick.address));
  return true;
}

}  // namespace

bool try_to_begin_streak(const Transfer &transfer) {
  Window *window = find_window(transfer.target.win);
  const int rank = transfer.target.rank;
  if (window == nullptr || static_cast<std::size_t>(rank) >= window->targets.size()) return false;
  const Shared<Plan> &plan = window->plans.get(*window, transfer);
  if (!plan) return false;
  Target &target = window->targets[rank];
  Strand &strand = *main_strand;
  Merger *merger =
      plan->mergers.find(rank, strand.known(), strand.lane(), locks_of_transfer(*window, rank));
  if (merger == nullptr || !suits_streak(*plan, transfer.effect) || target.signal.channel != 0)
    return false;
  // Its reads then teach nothing new.
  if (plan->result.source != nullptr &&
      (!strand.suspects_everything() || (target.lock && !target.has_read))) {
    return false;
  }

  Streak &streak = streaks->at(transfer.call.site);
  if (streaks->tick != last_tick || streak.plan != plan) adopt_quick_operations();
  if (streak.plan != plan) {
    streak = {plan->key,
              window->handle,
              plan->target.shape.hull.end,
              is_write(plan->kind),
              std::vector<StreakTarget>(window->targets.size()),
              window,
              plan};
  }
  streaks->tick = last_tick;
  // Quick operations have no time to widen it, so it covers everything while this tick lasts.
  hull_of_all.set({0, UINT64_MAX});
  streaks->mark = board::current_mark();
  streaks->issued = merger->access.circumstances.issued = strand.now();
  streaks->known = strand.known();
  streak.targets[rank] = {last_tick, target.base, target.unit, target.place,
                          merger,    &streak,     rank,        merger->access.circumstances.locks};
  if (streak.writes) {
    target.has_written = true;
    strand.publish();
    board::mark(board::slot_of(target.place, board::Topic::any_write));
  }
  return true;
}

void end_streaks() {
  adopt_quick_operations();
  for (Streak &streak : streaks->by_site) {
    if (streak.plan) streak = {};
  }
}

void adopt_quick_operations() {
  if (streaks->open_count == 0) return;
  origin_buffers.end_reservations();
  result_buffers.end_reservations();
  for (const QuickOperation &quick :
       std::span(streaks->open).first(std::exchange(streaks->open_count, 0))) {
    const Streak &streak = *quick.target->streak;
    auto *operation = new Operation;
    operation->plan = streak.plan;
    operation->window = streak.window;
    operation->rank = quick.target->rank;
    operation->notification = tools::no_notification;
    operation->address = quick.address;
    operation->known = streaks->known;
    operation->issued = streaks->issued;
    operation->locks = quick.target->locks;
    operation->serial = 0;
    if (quick.result != 0) operation->stage = quick.stage;
    const auto adopt = [&](Buffer &buffer, const Plan::Side &side, std::uint64_t address,
                           BufferSet &set) {
      if (address == 0) return;
      place(buffer, side, pointer_to(address), streak.window);
      set.insert(buffer);
    };
    adopt(operation->origin, streak.plan->origin, quick.origin, origin_buffers);
    adopt(operation->compared, streak.plan->origin, quick.compared, origin_buffers);
    adopt(operation->result, streak.plan->result, quick.result, result_buffers);
    operation->origin.checksum = quick.origin_checksum;
    operation->compared.checksum = quick.compared_checksum;
    list_operation(*operation);
  }
}

[[gnu::flatten]] bool try_to_complete_quickly(tools::Completion completion) {
  if (streaks->tick != last_tick) return false;
  const Window *window = find_window(completion.win);
  if (window == nullptr || completion.rank == MPI_PROC_NULL ||
      has_other_operations(*window, completion.rank)) {
    return false;
  }
  // From the last, so that whatever is left when something is amiss stays in its place.
  for (std::size_t count = streaks->open_count; count > 0; --count) {
    const QuickOperation &quick = streaks->open[count - 1];
    const StreakTarget &target = *quick.target;
    const std::uint64_t length = target.streak->length;
    if (target.streak->window != window ||
        (completion.rank != target.rank && completion.rank != tools::every_rank) ||
        // A word gets a copy of its own, in which the length is a constant.
        !(length == 8 ? try_to_complete(quick, 8, completion.is_local)
                      : try_to_complete(quick, length, completion.is_local))) {
      streaks->open_count = count;
      return false;
    }
  }
  streaks->open_count = 0;
  origin_buffers.end_reservations();
  result_buffers.end_reservations();
  return true;
}

}  // namespace transom::checker
