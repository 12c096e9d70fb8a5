#include "tools/checker/one_sided/windows.hpp"

#include <unordered_map>

#include "base/mapping.hpp"
#include "base/text.hpp"
#include "tools/checker/analysis/inbox.hpp"
#include "tools/checker/one_sided/epochs.hpp"
#include "tools/checker/one_sided/regions.hpp"
#include "tools/checker/one_sided/streaks.hpp"
#include "tools/checker/order/collectives.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/outbox.hpp"
#include "tools/info.hpp"

namespace transom::checker {
namespace {

using Windows = std::unordered_map<MPI_Win, Window>;
Lasting<Windows> live_windows;
/// Those that lost their handles to new windows while another thread was still removing them.
Lasting<std::vector<Windows::node_type>> displaced_windows;

/// What each rank tells the others of a new window.
struct Part {
  std::uint64_t base;
  std::uint64_t size;
  std::uint64_t unit;
};

std::string hint_of(MPI_Win win, const char *key) {
  MPI_Info info = MPI_INFO_NULL;
  PMPI_Win_get_info(win, &info);
  std::string value = tools::info_value(info, key);
  PMPI_Info_free(&info);
  return value;
}

void check_sameness(const Window &window, const std::vector<Part> &parts, const char *key,
                    std::uint64_t Part::*field) {
  const std::uint64_t own = parts[window.rank].*field;
  const auto other =
      std::ranges::find_if(parts, [&](const Part &part) { return part.*field != own; });
  if (other == parts.end() || hint_of(window.handle, key) != "true") return;
  report({text("false hint ", key),
          text("on ", window.description),
          {window.creator.step(" gave the hint")},
          text("Rank ", own_rank, " passed ", own, ", and rank ",
               window.targets[other - parts.begin()].world_rank, " passed ", (*other).*field,
               ". Drop the hint.")});
}

/// A communicator of the checker's own. Duplicating would call the program's attribute callbacks.
MPI_Comm private_copy_of(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  PMPI_Comm_split(comm, 0, 0, &copy);
  PMPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

void describe(Window &window) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Win_get_name(window.handle, name.data(), &length);
  window.description = length > 0 ? text("window '", name.data(), "'") : "an unnamed window";
  LockedHistory()->describe_window(window.identity, window.description,
                                   window.targets[window.rank].base);
}

void take_hints(Window &window) {
  const std::string ordering = hint_of(window.handle, "accumulate_ordering");
  window.hints.is_same_op = hint_of(window.handle, "accumulate_ops") == "same_op";
  window.hints.is_unordered = ordering.find("waw") == std::string::npos;
  end_streaks();
  window.plans = {};
}

}  // namespace

Window *detail::look_up_window(MPI_Win win) {
  const auto found = live_windows->find(win);
  return found != live_windows->end() ? last_window = &found->second : nullptr;
}

void add_window(MPI_Win win, MPI_Comm parent, Call call, const void *frame) {
  Window made;
  {
    const Guard guard;
    const Shared<Communicator> known = find_communicator(parent);
    if (!known) return acquire_published();
    made.identity = mix(known->identity, ++known->collectives, 'w') | 1;
    made.rank = known->rank;
    made.targets.resize(known->peers.size());
    for (std::size_t rank = 0; rank < made.targets.size(); ++rank) {
      made.targets[rank].world_rank = known->peers[rank];
      made.targets[rank].place = mix(made.identity, rank);
    }
  }
  made.handle = win;
  made.creator = call;
  made.creator_frame = address_of(frame);
  made.flavor = tools::window_attribute<int>(win, MPI_WIN_CREATE_FLAVOR);
  made.comm = private_copy_of(parent);
  made.lanes = job_size;

  void *base = nullptr;
  int is_set = 0;
  PMPI_Win_get_attr(win, MPI_WIN_BASE, &base, &is_set);
  const Part own{address_of(base),
                 static_cast<std::uint64_t>(tools::window_attribute<MPI_Aint>(win, MPI_WIN_SIZE)),
                 static_cast<std::uint64_t>(tools::window_attribute<int>(win, MPI_WIN_DISP_UNIT))};
  std::vector<Part> parts(made.targets.size());
  PMPI_Allgather(&own, sizeof own, MPI_BYTE, parts.data(), sizeof own, MPI_BYTE, made.comm);
  for (std::size_t rank = 0; rank < parts.size(); ++rank) {
    made.targets[rank].base = parts[rank].base;
    made.targets[rank].unit = static_cast<std::int64_t>(parts[rank].unit);
  }

  Window *window = nullptr;
  {
    const Guard guard;
    if (auto freed = live_windows->extract(win)) displaced_windows->push_back(std::move(freed));
    detail::last_window = nullptr;
    window = &live_windows->emplace(win, std::move(made)).first->second;
    describe(*window);
    take_hints(*window);
    add_region({{own.base, own.base + own.size}, window, window->rank, own.base, call});
    check_sameness(*window, parts, "same_size", &Part::size);
    check_sameness(*window, parts, "same_disp_unit", &Part::unit);
  }
  join_all(window->comm, window->lanes, window->identity);
}

Window *before_window_free(MPI_Win win, Call call, const void *frame) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr) return nullptr;
  check_stack_regions(*window, address_of(frame), call);
  end_promise_of_no_puts(*window, window->fence);
  return window;
}

void remove_window(Window *window) {
  {
    const Guard guard;
    if (window == nullptr) return acquire_published();
    complete_operations(*window, {window->handle, tools::every_rank, false}, UINT64_MAX,
                        own_strand().advance());
  }
  join_all(window->comm, window->lanes, window->identity);
  settle(window->comm);
  PMPI_Comm_free(&window->comm);
  const Guard guard;
  remove_regions(*window);
  end_streaks();
  forget_retired_buffers();
  LockedHistory()->forget_window(window->identity);
  detail::last_window = nullptr;
  MPI_Win win = window->handle;
  const auto is_this = [&](const Windows::node_type &node) { return &node.mapped() == window; };
  if (std::erase_if(*displaced_windows, is_this) == 0) live_windows->erase(win);
}

void read_window_name(MPI_Win win) {
  const Guard guard;
  if (Window *window = find_window(win)) describe(*window);
}

void read_window_hints(MPI_Win win) {
  const Guard guard;
  if (Window *window = find_window(win)) take_hints(*window);
}

void attach_memory(MPI_Win win, const void *base, MPI_Aint size, Call call) {
  const Guard guard;
  const std::uint64_t first = address_of(base);
  if (Window *window = find_window(win))
    add_region({{first, first + size}, window, window->rank, first, call});
}

void detach_memory(MPI_Win win, const void *base) {
  const Guard guard;
  if (Window *window = find_window(win)) remove_region(*window, address_of(base));
}

void add_shared_part(MPI_Win win, int rank, const void *base, MPI_Aint size) {
  const Guard guard;
  Window *window = find_window(win);
  if (window == nullptr || rank < 0 || rank == window->rank) return;
  const std::uint64_t first = address_of(base);
  add_region({{first, first + size}, window, rank, window->targets[rank].base, window->creator});
}

void close_open_windows() {
  std::map<std::uint64_t, MPI_Comm> in_common_order;
  {
    const Guard guard;
    for (auto &[handle, window] : *live_windows) {
      in_common_order[window.identity] = window.comm;
      if (report_open_epochs(window)) continue;
      report({"window left open",
              text("at the end: ", window.description),
              {window.creator.step(" made it")},
              "Missing: MPI_Win_free."});
    }
  }
  for (const auto &[identity, comm] : in_common_order) settle(comm);
}

}  // namespace transom::checker
