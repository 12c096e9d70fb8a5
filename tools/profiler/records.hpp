#pragma once

#include <string>

#include "tools/profiler/tally.hpp"

namespace transom::profiler {

struct Run {
  int rank = 0;
  int ranks = 0;
  /// On the monotonic clock.
  Nanoseconds start = 0;
  /// Turns the monotonic clock into the time since mpiexec started, on any host.
  Nanoseconds trace_offset = 0;
  bool is_traced = false;
  bool has_timed_out = false;
};

/// Appends this rank's records to the file that mpiexec reads, as base/tool_records.hpp lays
/// down. The recording must have stopped.
void write_records(const char *path, const Run &run);

}  // namespace transom::profiler
