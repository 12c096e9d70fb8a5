#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "launcher/options.hpp"

namespace transom::launcher {

using Environment = std::map<std::string, std::string>;

/// A program that has been found, with all that its ranks start with.
struct Executable {
  std::string path;
  std::vector<std::string> arguments;
  Environment environment;
  /// Absolute, or empty for that of mpiexec.
  std::string directory;
};

/// A program that cannot start, with the status that a shell would give.
struct CannotRun : std::runtime_error {
  static constexpr int not_executable = 126;
  static constexpr int not_found = 127;

  CannotRun(int exit_status, const std::string &cause)
      : std::runtime_error(cause), status(exit_status) {}
  int status;
};

Executable find_executable(const Options &options, const Program &program);

// A program's own options override those of the job.
const std::string &directory_of(const Options &options, const Program &program);
bool inherits_environment(const Options &options, const Program &program);
void set_variables(Environment &target, const Options &options, const Program &program,
                   const Environment &own);

Environment own_environment();
/// The first executable file of this name in a list of directories such as PATH.
std::optional<std::string> search(std::string_view directories, std::string_view name);
/// The form that exec takes. It points into the strings.
std::vector<char *> pointers_to(const std::vector<std::string> &strings);

}  // namespace transom::launcher
