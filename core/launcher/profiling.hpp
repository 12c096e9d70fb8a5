#pragma once

#include <map>
#include <string>

#include "launcher/preloaded_tool.hpp"

namespace transom::launcher {

/// --profile and --trace: preloads the profiler into each rank, and merges what the ranks leave.
class Profiling {
 public:
  /// Adds to the variables of each program. Fails at once if a result could not be written.
  Profiling(Options &options, int ranks, bool has_remote_hosts);

  /// Writes the results. False, after saying why, if there are none.
  bool finish(int ranks) const;

 private:
  /// For each rank that has left records, how many of its calls the trace lacks.
  std::map<int, std::uint64_t> dropped_calls() const;
  void write_page() const;
  void write_trace(std::uint64_t dropped) const;

  std::string page_;
  std::string trace_;
  PreloadedTool tool_;
};

}  // namespace transom::launcher
