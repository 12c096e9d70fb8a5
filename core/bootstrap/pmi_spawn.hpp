#pragma once

#include "base/file_descriptor.hpp"
#include "bootstrap/programs.hpp"

// The two ways to ask for a new job over PMI-1.
namespace transom::bootstrap {

/// The key that Hydra gives the new job.
inline constexpr std::string_view parent_port_key = "transom.parent";

/// PMI's own request, without its last line feed.
std::string hydra_spawn_request(std::span<const ChildProgram> programs, const std::string &port);

/// As programs.hpp describes. The new job gets this process's environment.
FileDescriptor ask_mpiexec_to_spawn(int socket, std::span<const ChildProgram> programs,
                                    const std::string &port);

}  // namespace transom::bootstrap
