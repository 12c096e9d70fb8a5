// Gives one process Transom as mpiexec would, for launchers that start the ranks themselves.

#include <unistd.h>

#include "base/error.hpp"
#include "launcher/abi_choice.hpp"
#include "launcher/console.hpp"

namespace transom::launcher {
namespace {

constexpr int status_of_misuse = 2;
constexpr std::string_view usage =
    "Usage: srun transom-run [--abi mpich|openmpi|standard] PROGRAM [ARGUMENT...]\n";

int run(std::span<const std::string> words) {
  Program program;
  constexpr std::string_view attached = "--abi=";
  if (words.size() >= 2 && words[0] == "--abi") {
    program.surroundings.variables.push_back({abi_variable, words[1]});
    words = words.subspan(2);
  } else if (!words.empty() && words[0].starts_with(attached)) {
    program.surroundings.variables.push_back({abi_variable, words[0].substr(attached.size())});
    words = words.subspan(1);
  }
  if (words.empty() || words[0].starts_with('-')) {
    const bool is_asked = !words.empty() && (words[0] == "--help" || words[0] == "-h");
    write_all(is_asked ? STDOUT_FILENO : STDERR_FILENO, usage);
    return is_asked ? 0 : status_of_misuse;
  }
  program.command.assign(words.begin(), words.end());
  Executable executable = find_executable({}, program);
  // Unlike a rank of a new job, it keeps all that its own launcher gave it.
  for (const auto &variable : own_environment()) {
    if (variable.first.starts_with("MPIEXEC_")) executable.environment.insert(variable);
  }
  const std::vector<std::string> variables = assignments_of(executable.environment);
  execve(executable.path.c_str(), pointers_to(executable.arguments).data(),
         pointers_to(variables).data());
  fail_system(text("run '", executable.path, "'"));
}

}  // namespace
}  // namespace transom::launcher

int main(int argc, char **argv) {
  using namespace transom::launcher;
  try {
    return run(std::vector<std::string>(argv + std::min(argc, 1), argv + argc));
  } catch (const std::exception &error) {
    say(error.what());
    const auto *cannot_run = dynamic_cast<const CannotRun *>(&error);
    return cannot_run != nullptr ? cannot_run->status : status_of_misuse;
  }
}
