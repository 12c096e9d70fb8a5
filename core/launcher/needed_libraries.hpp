#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "launcher/executable.hpp"

namespace transom::launcher {

/// What a dynamically linked program says about itself.
struct Linkage {
  std::string loader;
  std::vector<std::string> needed;
  /// Its RUNPATH or RPATH.
  std::string search_path;
};

/// None for a script, a static program, or a file that cannot be read.
std::optional<Linkage> read_linkage(const std::string &path);

/// Asks the loader for all that the program would load, without running it. Each name, which may
/// be a path, comes with the file that was found for it, or an empty one.
std::map<std::string, std::string> list_libraries(const Linkage &linkage,
                                                  const Executable &executable);

}  // namespace transom::launcher
