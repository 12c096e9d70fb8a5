#pragma once

#include <filesystem>
#include <string>

#include "base/file_descriptor.hpp"
#include "launcher/options.hpp"

namespace transom::launcher {

/// --profile and --trace: preloads the profiler into each rank, and merges what the ranks leave.
class Profiling {
 public:
  /// Adds to the variables of each program. Fails at once if a result could not be written.
  Profiling(Options &options, bool has_remote_hosts);
  Profiling(const Profiling &) = delete;
  Profiling &operator=(const Profiling &) = delete;
  ~Profiling();

  /// Writes the results. False, after saying why, if there are none.
  bool finish(int ranks) const;

 private:
  void write_page() const;
  void write_trace(std::uint64_t dropped) const;

  std::string page_;
  std::string trace_;
  std::filesystem::path prefix_;
  /// On one machine the records stay in memory, so that nothing can be left behind.
  FileDescriptor memory_file_;
  std::string records_;
};

}  // namespace transom::launcher
