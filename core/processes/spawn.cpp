#include "processes/spawn.hpp"

#include <sys/socket.h>

#include <array>
#include <cstdlib>

#include "base/settings.hpp"
#include "processes/lifecycle.hpp"
#include "processes/port.hpp"

namespace transom::processes {
namespace {

using bootstrap::ChildProgram;

/// Other launchers end the whole job for a program that is missing, so this looks for it first.
ChildProgram resolve(const SpawnedProgram &program, bool is_mpiexec) {
  ChildProgram child = program.child;
  child.directory = bootstrap::absolute(child.directory);
  if (!child.hostfile.empty()) child.hostfile = bootstrap::absolute(child.hostfile);
  const bool may_be_elsewhere = !is_mpiexec && !(child.hosts.empty() && child.hostfile.empty());
  if (!may_be_elsewhere && access(text(child.directory, "/.").c_str(), X_OK) != 0) {
    fail_system(text("use '", child.directory, "' as the working directory"));
  }
  const char *path = std::getenv("PATH");
  try {
    child.command[0] = bootstrap::locate(
        child.command[0], text(program.search_path, ':', path != nullptr ? path : ""),
        child.directory);
  } catch (const bootstrap::CannotRun &error) {
    if (!may_be_elsewhere) fail(ErrorClass::spawn, error.what());
  }
  return child;
}

FileDescriptor start_and_accept(const std::vector<SpawnedProgram> &programs) {
  bootstrap::ProcessManager &manager = launcher().manager();
  std::vector<ChildProgram> children;
  children.reserve(programs.size());
  for (const auto &program : programs) children.push_back(resolve(program, manager.is_mpiexec()));
  Port port({.serves_other_machines = !manager.is_mpiexec()});
  const FileDescriptor verdict = manager.spawn(children, port.name());
  // Only mpiexec says that a job has ended without connecting.
  const std::int64_t seconds = verdict ? 0 : settings::connect_timeout.value();
  FileDescriptor bridge = port.accept(after_seconds(static_cast<double>(seconds)), verdict.get(),
                                      "for the new ranks to call MPI_Init");
  if (bridge) {
    if (verdict) send(verdict.get(), "+", 1, MSG_NOSIGNAL);
    return bridge;
  }
  if (!verdict) {
    fail(ErrorClass::spawn, "the new ranks have not called MPI_Init within ", seconds,
         " seconds (TRANSOM_CONNECT_TIMEOUT)");
  }
  std::array<char, 1024> cause{};
  const bool has_cause = recv(verdict.get(), cause.data(), cause.size() - 1, 0) > 0;
  fail(ErrorClass::spawn,
       has_cause ? cause.data() : "mpiexec has ended, or has no descriptor left");
}

}  // namespace

FileDescriptor spawn(const std::vector<SpawnedProgram> &programs) {
  try {
    return start_and_accept(programs);
  } catch (const Error &error) {
    throw Error(ErrorClass::spawn, error.what());
  }
}

}  // namespace transom::processes
