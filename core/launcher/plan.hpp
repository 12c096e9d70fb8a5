#pragma once

#include <string>
#include <vector>

#include "base/file_descriptor.hpp"
#include "launcher/executable.hpp"

namespace transom::launcher {

/// All that can be checked of a job before a process starts.
struct Plan {
  int ranks() const { return static_cast<int>(application_of_rank.size()); }

  std::vector<Executable> executables;
  /// As the user wrote them.
  std::vector<std::string> program_names;
  std::vector<int> application_of_rank;
  std::vector<std::vector<int>> processors_of_rank;
  std::string process_mapping;
};

Plan make_plan(const Options &options, int ranks);
/// From the file that comes with bootstrap::spawn_command.
Plan plan_spawned_job(const FileDescriptor &request);

}  // namespace transom::launcher
