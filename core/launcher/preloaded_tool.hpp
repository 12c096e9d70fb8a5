#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"
#include "base/function_ref.hpp"
#include "launcher/options.hpp"

namespace transom::launcher {

/// The install that this program belongs to.
std::filesystem::path install_prefix();

/// A library in front of each rank's MPI calls, and the file in which the ranks leave records.
class PreloadedTool {
 public:
  /// Adds to the variables of each program. With remote hosts the file lies at `shared_name` plus a
  /// few letters, where they must all see it.
  PreloadedTool(Options &options, std::string_view library, const char *file_variable,
                bool has_remote_hosts, const std::string &shared_name);
  PreloadedTool(const PreloadedTool &) = delete;
  PreloadedTool &operator=(const PreloadedTool &) = delete;
  ~PreloadedTool();

  void for_each_record(char kind, FunctionRef<void(std::string_view)> visit) const;

 private:
  /// On one machine the records stay in memory, so that nothing can be left behind.
  FileDescriptor memory_file_;
  std::string records_;
};

}  // namespace transom::launcher
