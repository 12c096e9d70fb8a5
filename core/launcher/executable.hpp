#pragma once

#include <map>
#include <string>
#include <vector>

#include "bootstrap/programs.hpp"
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

using bootstrap::CannotRun;
using bootstrap::search;

Executable find_executable(const Options &options, const Program &program);

// A program's own options override those of the job.
const std::string &directory_of(const Options &options, const Program &program);
bool inherits_environment(const Options &options, const Program &program);
void set_variables(Environment &target, const Options &options, const Program &program,
                   const Environment &own);

Environment own_environment();
/// Each is NAME=VALUE.
std::vector<std::string> assignments_of(const Environment &environment);
/// The form that exec takes. It points into the strings.
std::vector<char *> pointers_to(const std::vector<std::string> &strings);

}  // namespace transom::launcher
