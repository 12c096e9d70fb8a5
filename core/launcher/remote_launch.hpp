#pragma once

#include <string>
#include <vector>

#include "launcher/executable.hpp"
#include "launcher/options.hpp"

// Transom starts no process on another machine. A job with such hosts goes to a launcher that does.
namespace transom::launcher {

enum class Dialect { hydra, prrte, open_mpi };

struct RemoteLauncher {
  std::string path;
  Dialect dialect;
};

std::optional<RemoteLauncher> find_remote_launcher();

/// The hosts as that launcher's hostfile. Empty if a list on its command line can say it all.
std::string translate_hostfile(const Options &options, Dialect dialect);
/// The same job in the other launcher's options. The environment is that of mpiexec, and
/// `hostfile` is the path of that hostfile, if there is one.
std::vector<std::string> translate(const Options &options, Dialect dialect,
                                   const Environment &environment,
                                   const std::string &hostfile = {});

/// Becomes the first launcher found on PATH, or fails with what to install.
[[noreturn]] void hand_over(const Options &options, const HostEntry &remote);
/// The same in a child process, for when mpiexec has work to do afterwards. Returns its status.
int hand_over_and_wait(const Options &options, const HostEntry &remote);

}  // namespace transom::launcher
