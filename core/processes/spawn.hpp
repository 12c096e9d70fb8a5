#pragma once

#include <vector>

#include "base/file_descriptor.hpp"
#include "bootstrap/programs.hpp"

namespace transom::processes {

struct SpawnedProgram {
  /// Its paths may be relative, and an empty directory is the current one.
  bootstrap::ChildProgram child;
  /// Directories to look in before PATH.
  std::string search_path;
};

/// Has the launcher start a job, and returns the bridge to its first rank.
FileDescriptor spawn(const std::vector<SpawnedProgram> &programs);

}  // namespace transom::processes
