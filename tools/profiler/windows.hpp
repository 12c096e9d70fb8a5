#pragma once

#include <mpi.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tools/profiler/tally.hpp"

// The process's windows. Every function here needs `registry_mutex`.
namespace transom::profiler {

/// What the library says about a window. Windows that agree in all this share a row of the profile.
struct WindowIdentity {
  std::string name;
  /// Tells the first few unnamed windows apart: they are counted from 1. Zero for the others.
  int number = 0;
  std::string flavor;
  std::string route;

  auto operator<=>(const WindowIdentity &) const = default;
};

struct WindowDescription {
  WindowIdentity identity;
  std::string reason;
  MPI_Aint bytes = 0;
};

struct WindowSummary {
  std::string reason;
  MPI_Aint largest_bytes = 0;
  std::uint64_t instances = 0;
  WindowTallies tallies;
};

struct Window {
  std::uint64_t ordinal = 0;
  std::vector<int> world_ranks;
  /// Set once the window has been described, at its end or that of the profile.
  std::pair<const WindowIdentity, WindowSummary> *row = nullptr;
  bool is_freed = false;
};

void add_window(MPI_Win win);
/// Null if the handle is not live.
std::shared_ptr<Window> find_window(MPI_Win win);
WindowDescription describe_window(MPI_Win win, const Window &window);
/// Another thread's new window may already have the handle, and then stays.
void remove_window(MPI_Win win, Window &window, const WindowDescription &description);

/// Describes the windows that still live, and gives all rows.
const std::map<WindowIdentity, WindowSummary> &summarise_windows();

}  // namespace transom::profiler
