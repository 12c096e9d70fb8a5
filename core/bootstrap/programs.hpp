#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

// Finding programs, and asking a launcher to start them.
namespace transom::bootstrap {

/// A program that cannot start, with the status that a shell would give.
struct CannotRun : std::runtime_error {
  static constexpr int not_executable = 126;
  static constexpr int not_found = 127;

  CannotRun(int exit_status, const std::string &cause)
      : std::runtime_error(cause), status(exit_status) {}
  int status;
};

std::string absolute(const std::string &path);
/// The first executable file of this name in a list of directories such as PATH.
std::optional<std::string> search(std::string_view directories, std::string_view name);
/// The program's absolute path. It looks in `directories` if the name has no slash, then in the
/// program's working directory, which may be empty, and then in the current one.
std::string locate(const std::string &name, std::string_view directories,
                   const std::string &working_directory);

/// One program of a spawned job.
struct ChildProgram {
  std::vector<std::string> command;
  int ranks = 0;
  std::string directory{};
  /// Each is empty if it was not given.
  std::string hosts{};
  std::string hostfile{};
  /// As NAME=VALUE.
  std::vector<std::string> variables{};
};

/// Holds the port that a spawned job connects to in MPI_Init.
inline constexpr const char *parent_port_variable = "MPIEXEC_PARENT_PORT";
/// Empty unless this process was spawned. Its own children will not find it.
std::string take_parent_port_variable();

/// This PMI command of mpiexec's own has no reply, and comes with two descriptors. The first is a
/// file of encode_programs(). The second is a socket, on which the spawner writes a byte when the
/// new job has connected. If the job ends before that, mpiexec writes the cause there.
inline constexpr std::string_view spawn_command = "cmd=transom_spawn";
std::string encode_programs(std::span<const ChildProgram> programs);
std::vector<ChildProgram> decode_programs(std::string_view encoded);

/// Makes mpiexec serve the process that started it, over this descriptor.
inline constexpr const char *serving_option = "--serve-parent-process";
inline constexpr int serving_descriptor = 3;

/// The processors that this process may run on.
int count_processors();

}  // namespace transom::bootstrap
