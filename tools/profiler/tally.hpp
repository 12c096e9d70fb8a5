#pragma once

#include <array>
#include <cstdint>
#include <ctime>

#include "base/sites/call_site.hpp"
#include "tools/functions.hpp"

// Every call is counted, but reading the clock twice costs several times what a small put does. So
// a function's calls are all timed at first, and for as long as they are slow enough to hide that
// cost. After that, one in many is timed and stands for those before it. Sampling would miss a rare
// long wait, so the library reports those itself.
namespace transom::profiler {

using tools::Function;
using tools::function_names;

using Nanoseconds = std::int64_t;

inline Nanoseconds now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// The calls of one function.
struct Tally {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  Nanoseconds time = 0;
  /// How many more calls go untimed, and how many did so before the next.
  std::int32_t untimed_left = 0;
  std::int32_t untimed_run = 0;

  /// Moves the other's totals here.
  void absorb(Tally &other) {
    calls += other.calls;
    bytes += other.bytes;
    time += other.time;
    other.calls = other.bytes = other.time = 0;
  }
};

using SiteKey = std::pair<Function, sites::Site>;

/// The calls from one place in the program. Untimed calls count for the site of the next sample.
struct SiteTally {
  std::uint64_t calls = 0;
  Nanoseconds time = 0;
  /// Those far shorter than the average. In a collective, this rank then came last.
  std::uint64_t prompt = 0;
};

using WindowTallies = std::array<Tally, tools::window_function_count>;
using Tallies = std::array<Tally, function_names.size()>;

}  // namespace transom::profiler
