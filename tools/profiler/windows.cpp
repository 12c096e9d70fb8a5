#include "tools/profiler/windows.hpp"

#include <algorithm>
#include <unordered_map>

#include "tools/info.hpp"
#include "tools/ranks.hpp"

namespace transom::profiler {
namespace {

constexpr std::uint64_t most_numbered = 32;
constexpr std::size_t most_rows = 256;

struct Registry {
  std::unordered_map<MPI_Win, std::shared_ptr<Window>> live;
  std::map<WindowIdentity, WindowSummary> rows;
  std::uint64_t created = 0;
};

/// Never destroyed, since a program may call MPI from its own exit handlers.
Registry &registry() {
  static auto *const instance = new Registry;
  return *instance;
}

const char *flavor_name(int flavor) {
  switch (flavor) {
    case MPI_WIN_FLAVOR_ALLOCATE:
      return "allocate";
    case MPI_WIN_FLAVOR_SHARED:
      return "shared";
    case MPI_WIN_FLAVOR_DYNAMIC:
      return "dynamic";
    default:
      return "create";
  }
}

void assign_row(Window &window, WindowDescription description) {
  if (window.row != nullptr) return;
  auto &rows = registry().rows;
  if (rows.size() >= most_rows && !rows.contains(description.identity)) {
    description.identity.name = "(further windows)";
    description.identity.number = 0;
  }
  window.row = &*rows.try_emplace(description.identity).first;
  WindowSummary &summary = window.row->second;
  if (summary.instances++ == 0) summary.reason = description.reason;
  summary.largest_bytes = std::max(summary.largest_bytes, description.bytes);
}

}  // namespace

void add_window(MPI_Win win) {
  MPI_Group group = MPI_GROUP_NULL;
  PMPI_Win_get_group(win, &group);
  registry().live[win] =
      std::make_shared<Window>(Window{++registry().created, tools::world_ranks_of(group)});
}

std::shared_ptr<Window> find_window(MPI_Win win) {
  const auto found = registry().live.find(win);
  return found == registry().live.end() ? nullptr : found->second;
}

WindowDescription describe_window(MPI_Win win, const Window &window) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Win_get_name(win, name.data(), &length);
  const bool is_numbered = length == 0 && window.ordinal <= most_numbered;
  MPI_Info info = MPI_INFO_NULL;
  PMPI_Win_get_info(win, &info);
  WindowDescription description{
      {name.data(), is_numbered ? static_cast<int>(window.ordinal) : 0,
       flavor_name(tools::window_attribute<int>(win, MPI_WIN_CREATE_FLAVOR)),
       tools::info_value(info, "transom_route")},
      tools::info_value(info, "transom_route_reason"),
      tools::window_attribute<MPI_Aint>(win, MPI_WIN_SIZE)};
  PMPI_Info_free(&info);
  return description;
}

void remove_window(MPI_Win win, Window &window, const WindowDescription &description) {
  assign_row(window, description);
  window.is_freed = true;
  if (find_window(win).get() == &window) registry().live.erase(win);
}

const std::map<WindowIdentity, WindowSummary> &summarise_windows() {
  for (const auto &[win, window] : registry().live) {
    assign_row(*window, describe_window(win, *window));
  }
  return registry().rows;
}

}  // namespace transom::profiler
