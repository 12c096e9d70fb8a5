#include "tools/checker/one_sided/epochs.hpp"

#include "base/text.hpp"
#include "tools/checker/analysis/inbox.hpp"
#include "tools/checker/one_sided/regions.hpp"
#include "tools/checker/order/collectives.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/outbox.hpp"
#include "tools/ranks.hpp"

namespace transom::checker {
namespace {

std::uint64_t post_channel(const Window &window) { return mix(window.identity, 'p'); }
std::uint64_t complete_channel(const Window &window) { return mix(window.identity, 'e'); }
std::uint64_t epoch_channel(int origin) { return mix(origin, 'e') | 1; }

/// Null if the window is not checked, and then it goes by the published clocks.
Window *find_or_acquire(MPI_Win win) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) acquire_published();
  return window;
}

void report_false(const char *assertion, const Window &window, std::vector<Finding::Step> steps,
                  std::string advice) {
  report({text("false assertion ", assertion), text("on ", window.description), std::move(steps),
          std::move(advice)});
}

Finding::Step step_of(const Source &source, const char *doing) {
  return {own_rank, source.action + doing, source.location};
}

void check_no_store(Window &window, int assertions, Call call) {
  const Source *store = std::exchange(window.last_store, nullptr);
  if (store == nullptr || (assertions & MPI_MODE_NOSTORE) == 0) return;
  report_false("MPI_MODE_NOSTORE", window,
               {step_of(*store, " writes to the window"), call.step(" asserts it")},
               "The assertion promises that this rank has not written to its part since the last "
               "synchronisation. Drop it.");
}

ActiveEpoch open_epoch(Call call, int assertions, std::vector<int> partners = {}) {
  Strand &strand = own_strand();
  strand.resolve();
  ActiveEpoch epoch{call, assertions, std::move(partners), strand.now(), strand.known()};
  strand.advance();
  return epoch;
}

std::vector<int> window_ranks_of(const Window &window, MPI_Group group) {
  MPI_Group whole = MPI_GROUP_NULL;
  PMPI_Comm_group(window.comm, &whole);
  std::vector<int> ranks = tools::ranks_within(group, whole);
  PMPI_Group_free(&whole);
  return ranks;
}

void write_to_partners(const Window &window, const ActiveEpoch &epoch, std::uint64_t channel) {
  std::vector<int> ranks = epoch.partners;
  for (int &rank : ranks) rank = window.targets[rank].world_rank;
  send_letters(ranks, channel, epoch.assertions);
}

}  // namespace

void end_promise_of_no_puts(Window &window, std::optional<ActiveEpoch> &epoch) {
  if (!epoch || (epoch->assertions & MPI_MODE_NOPUT) == 0) return;
  epoch->assertions &= ~MPI_MODE_NOPUT;
  const Source &source =
      source_of(epoch->opener.site, {Kind::no_put}, text(epoch->opener.name(), " asserts it"));
  const Stamp done = own_strand().advance();
  for_each_own_region(window, [&](const Region &region) {
    record(own_rank, {&source,
                      {window.identity, {}, {}, epoch->opened, done},
                      epoch->known,
                      {region.bytes, {}}});
  });
}

bool report_open_epochs(const Window &window) {
  bool has_any = false;
  const auto report_open = [&](const Finding::Step &step, const char *missing) {
    has_any = true;
    report({"epoch left open",
            text("at the end, on ", window.description),
            {step},
            text("Missing: ", missing, ", and then MPI_Win_free.")});
  };
  const char *const opened = " opened it";
  if (window.lock_all) report_open(window.lock_all->opener.step(opened), "MPI_Win_unlock_all");
  for (const Target &target : window.targets) {
    if (target.lock && !window.lock_all)
      report_open(target.epoch.opener.step(opened), "MPI_Win_unlock");
  }
  if (window.access) report_open(window.access->opener.step(opened), "MPI_Win_complete");
  if (window.exposure) report_open(window.exposure->opener.step(opened), "MPI_Win_wait");
  if (const Source *open = find_open_operation(window); open != nullptr && !has_any)
    report_open(step_of(*open, " is incomplete"), "MPI_Win_fence");
  return has_any;
}

void after_fence(MPI_Win win, int assertions, Call call) {
  Window *window = find_or_acquire(win);
  if (window == nullptr) return;
  {
    const Guard guard;
    check_no_store(*window, assertions, call);
    const Source *open =
        (assertions & MPI_MODE_NOPRECEDE) != 0 ? find_open_operation(*window) : nullptr;
    if (open != nullptr) {
      report_false("MPI_MODE_NOPRECEDE", *window,
                   {step_of(*open, " precedes"), call.step(" asserts it")},
                   "The assertion promises that the fence completes no operation. Drop it.");
    }
    complete_operations(*window, {win, tools::every_rank, false}, UINT64_MAX,
                        own_strand().advance());
    end_promise_of_no_puts(*window, window->fence);
  }

  // For each of two assertions that all must give or none, a rank that does not give it.
  const std::array<std::pair<int, const char *>, 2> collective{
      {{MPI_MODE_NOPRECEDE, "MPI_MODE_NOPRECEDE"}, {MPI_MODE_NOSUCCEED, "MPI_MODE_NOSUCCEED"}}};
  BarrierFlags lacking{};
  for (std::size_t at = 0; at < collective.size(); ++at)
    lacking[at] = (assertions & collective[at].first) == 0 ? own_rank + 1 : 0;
  lacking = join_all(window->comm, window->lanes, window->identity, lacking);

  const Guard guard;
  for (std::size_t at = 0; at < collective.size(); ++at) {
    if ((assertions & collective[at].first) == 0 || lacking[at] == 0) continue;
    report_false(collective[at].second, *window, {call.step(" asserts it")},
                 text("If one rank gives it, all must, and rank ", lacking[at] - 1, " does not."));
  }
  window->fence = open_epoch(call, assertions);
}

void after_post(MPI_Win win, MPI_Group group, int assertions, Call call) {
  Window *window = find_or_acquire(win);
  if (window == nullptr) return;
  const Guard guard;
  check_no_store(*window, assertions, call);
  window->exposure = open_epoch(call, assertions, window_ranks_of(*window, group));
  write_to_partners(*window, *window->exposure, post_channel(*window));
}

void after_start(MPI_Win win, MPI_Group group, int assertions, Call call) {
  Window *window = find_or_acquire(win);
  if (window == nullptr) return;
  {
    const Guard guard;
    window->access = open_epoch(call, assertions, window_ranks_of(*window, group));
    for (const int rank : window->access->partners) {
      Target &target = window->targets[rank];
      target.awaits_post = true;
      target.signal = {epoch_channel(own_rank), ++target.access_epochs};
    }
  }
  // There the library's start has waited for the posts, since loads and stores may follow.
  if (window->flavor != MPI_WIN_FLAVOR_SHARED) return;
  for (const int rank : window->access->partners) acquire_post(*window, rank);
}

void acquire_post(Window &window, int rank) {
  Target &target = window.targets[rank];
  const auto is_acquired = [&] {
    const Guard guard;
    if (!target.awaits_post) return true;
    const std::optional<Letter> post =
        try_to_acquire_letter(target.world_rank, post_channel(window));
    if (!post) return false;
    target.awaits_post = false;
    const ActiveEpoch &epoch = *window.access;
    const bool is_asserted = (epoch.assertions & MPI_MODE_NOCHECK) != 0;
    if (is_asserted != ((post->remark & MPI_MODE_NOCHECK) != 0)) {
      report_false("MPI_MODE_NOCHECK", window, {epoch.opener.step("")},
                   text("A start and its posts must all give it, or none, and the post of rank ",
                        target.world_rank, is_asserted ? " does not." : " alone does."));
    } else if (is_asserted && rank != window.rank && !epoch.known->knows(post->sent)) {
      report_false("MPI_MODE_NOCHECK", window, {epoch.opener.step(" asserts it")},
                   text("Missing: a barrier or a message after the post of rank ",
                        target.world_rank, ", and before this start."));
    }
    return true;
  };
  wait_for(is_acquired);
}

void after_complete(MPI_Win win) {
  Window *window = find_or_acquire(win);
  if (window == nullptr || !window->access) return;
  for (const int rank : window->access->partners) acquire_post(*window, rank);
  const Guard guard;
  complete_operations(*window, {win, tools::every_rank, false}, UINT64_MAX, own_strand().advance());
  for (const int rank : window->access->partners) window->targets[rank].signal = {};
  write_to_partners(*window, *window->access, complete_channel(*window));
  window->access.reset();
}

void after_wait(MPI_Win win) {
  Window *window = find_or_acquire(win);
  if (window == nullptr || !window->exposure) return;
  for (const int rank : window->exposure->partners)
    await_letter(window->targets[rank].world_rank, complete_channel(*window));
  const Guard guard;
  const Stamp seen = own_strand().advance();
  for (const int rank : window->exposure->partners) {
    Target &origin = window->targets[rank];
    LockedHistory()->observe(window->identity,
                             {epoch_channel(origin.world_rank), ++origin.exposure_epochs}, seen);
  }
  end_promise_of_no_puts(*window, window->exposure);
  window->exposure.reset();
  window->last_store = nullptr;
}

void after_window_collective(MPI_Win win) {
  if (Window *window = find_or_acquire(win))
    join_all(window->comm, window->lanes, window->identity);
}

void before_window_synchronisation(MPI_Win win) {
  const Guard guard;
  if (find_window(win) == nullptr) publish_clock();
}

}  // namespace transom::checker
