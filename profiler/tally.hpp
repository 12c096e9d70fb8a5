#pragma once

#include <array>
#include <cstdint>
#include <ctime>

#include "profiler/functions.hpp"

// Every call is counted, but reading the precise clock twice costs several times what a small put
// does. So a function is timed precisely at first, and for as long as its calls are slow enough to
// hide that cost. Its other calls are estimated without bias, in the way that suits their Pace.
namespace transom::profiler {

using Nanoseconds = std::int64_t;

enum class Pace {
  /// One call in many is timed, and stands for those before it.
  starts,
  /// A rare long wait must not be missed, so each call reads the kernel's coarse clock, which is
  /// cheap. It is charged a whole tick if one falls within it.
  may_wait,
};

inline Nanoseconds read_clock(clockid_t clock) {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

inline Nanoseconds precise_now() { return read_clock(CLOCK_MONOTONIC); }
inline Nanoseconds coarse_now() { return read_clock(CLOCK_MONOTONIC_COARSE); }

/// The calls of one function.
struct Tally {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  Nanoseconds time = 0;
  /// How many more calls go without precise timing, and how many did so before the next.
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

using WindowTallies = std::array<Tally, window_function_count>;
using Tallies = std::array<Tally, function_names.size()>;

}  // namespace transom::profiler
