#include "launcher/executable.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "bootstrap/wait_board.hpp"
#include "launcher/java_class_path.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

bool is_executable(const std::string &path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

std::string absolute(const std::string &path) {
  if (path.starts_with('/')) return path;
  const std::unique_ptr<char, decltype(&std::free)> here(getcwd(nullptr, 0), std::free);
  if (!here) fail_system("find the current directory");
  return text(here.get(), '/', path);
}

std::string checked_directory(const std::string &directory) {
  if (directory.empty()) return {};
  const std::unique_ptr<char, decltype(&std::free)> real(
      realpath(text(directory, "/.").c_str(), nullptr), std::free);
  if (!real || access(real.get(), X_OK) != 0) {
    fail_system(text("use '", directory, "' as the working directory"));
  }
  return real.get();
}

Environment environment_of(const Options &options, const Program &program) {
  const Environment own = own_environment();
  Environment result = inherits_environment(options, program) ? own : Environment();
  // This may be left from a job that mpiexec is itself a rank of.
  result.erase(bootstrap::WaitBoard::variable);
  set_variables(result, options, program, own);
  return result;
}

std::string locate(const Program &program, const Executable &executable) {
  const std::string &name = program.command.front();
  const bool is_bare = name.find('/') == std::string::npos;
  if (is_bare) {
    const auto given = executable.environment.find("PATH");
    const char *path =
        given != executable.environment.end() ? given->second.c_str() : std::getenv("PATH");
    const auto found =
        search(text(program.search_path, ':', path != nullptr ? path : "/usr/bin:/bin"), name);
    if (found) return absolute(*found);
  }
  // Other MPIs run "mpiexec a.out" without a "./", so scripts rely on it.
  std::vector<std::string> candidates{absolute(name)};
  if (!executable.directory.empty() && !name.starts_with('/')) {
    candidates.insert(candidates.begin(), text(executable.directory, '/', name));
  }
  bool exists = false;
  for (const std::string &candidate : candidates) {
    if (is_executable(candidate)) return candidate;
    exists = exists || (!name.empty() && access(candidate.c_str(), F_OK) == 0);
  }
  if (exists) {
    throw CannotRun(CannotRun::not_executable,
                    text("cannot run '", name, "': it is not an executable file"));
  }
  throw CannotRun(CannotRun::not_found, text("cannot run '", name, "': no such file",
                                             is_bare ? " on PATH or in the directory" : ""));
}

}  // namespace

Executable find_executable(const Options &options, const Program &program) {
  Executable executable;
  executable.arguments = program.command;
  executable.directory = checked_directory(directory_of(options, program));
  executable.environment = environment_of(options, program);
  if (!executable.directory.empty()) executable.environment["PWD"] = executable.directory;
  executable.path = locate(program, executable);
  // Interpreters find their own files through argument 0, which must hold after a change of place.
  if (!executable.directory.empty() || !program.search_path.empty()) {
    executable.arguments.front() = executable.path;
  }
  add_java_bindings(executable);
  return executable;
}

const std::string &directory_of(const Options &options, const Program &program) {
  const std::string &own = program.surroundings.directory;
  return own.empty() ? options.surroundings.directory : own;
}

bool inherits_environment(const Options &options, const Program &program) {
  return program.surroundings.inherits_environment.value_or(
      options.surroundings.inherits_environment.value_or(true));
}

void set_variables(Environment &target, const Options &options, const Program &program,
                   const Environment &own) {
  for (const Surroundings *level : {&options.surroundings, &program.surroundings}) {
    for (const auto &[name, value] : level->variables) {
      if (value) {
        target[name] = *value;
      } else if (own.contains(name)) {
        target[name] = own.at(name);
      }
    }
  }
}

Environment own_environment() {
  Environment environment;
  for (char **entry = environ; *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    if (const auto equals = assignment.find('='); equals != std::string_view::npos) {
      environment.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
  }
  return environment;
}

std::optional<std::string> search(std::string_view directories, std::string_view name) {
  for (const std::string_view directory : split(directories, ":")) {
    std::string candidate = text(directory, '/', name);
    if (is_executable(candidate)) return candidate;
  }
  return std::nullopt;
}

std::vector<char *> pointers_to(const std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string &string : strings) pointers.push_back(const_cast<char *>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace transom::launcher
