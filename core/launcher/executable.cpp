#include "launcher/executable.hpp"

#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "base/error.hpp"
#include "bootstrap/wait_board.hpp"
#include "launcher/abi_choice.hpp"
#include "launcher/java_class_path.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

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
  // These may be left from a job that mpiexec is itself a rank of.
  result.erase(bootstrap::parent_port_variable);
  result.erase(bootstrap::WaitBoard::variable);
  set_variables(result, options, program, own);
  return result;
}

std::string locate(const Program &program, const Executable &executable) {
  const auto given = executable.environment.find("PATH");
  const char *path =
      given != executable.environment.end() ? given->second.c_str() : std::getenv("PATH");
  return bootstrap::locate(program.command.front(),
                           text(program.search_path, ':', path != nullptr ? path : "/usr/bin:/bin"),
                           executable.directory);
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
  choose_abi(executable);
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

std::vector<std::string> assignments_of(const Environment &environment) {
  std::vector<std::string> assignments;
  assignments.reserve(environment.size());
  for (const auto &[name, value] : environment) assignments.push_back(text(name, '=', value));
  return assignments;
}

std::vector<char *> pointers_to(const std::vector<std::string> &strings) {
  std::vector<char *> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string &string : strings) pointers.push_back(const_cast<char *>(string.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace transom::launcher
