#include "launcher/remote_launch.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "launcher/abi_choice.hpp"
#include "launcher/console.hpp"
#include "launcher/supervision.hpp"

namespace transom::launcher {
namespace {

using Words = std::vector<std::string>;

struct Launcher {
  std::string_view name;
  Dialect dialect;
};

/// Only names that cannot be a link to this program.
constexpr std::array launchers{
    Launcher{"mpiexec.hydra", Dialect::hydra}, Launcher{"prterun", Dialect::prrte},
    Launcher{"mpiexec.openmpi", Dialect::open_mpi}, Launcher{"orterun", Dialect::open_mpi}};

void add(Words &words, std::initializer_list<std::string> more) { words.insert(words.end(), more); }

std::int64_t whole_seconds(const Options &options) {
  return std::chrono::ceil<std::chrono::seconds>(
             options.timeout.value_or(std::chrono::milliseconds()))
      .count();
}

/// Hosts without a slot count get one each in turn, as in Hydra, and -ppn overrides the counts.
int slots_of(const HostEntry &host, const Options &options, Dialect dialect) {
  if (dialect == Dialect::hydra && options.deals_ranks_to_hosts) return 1;
  return std::max(options.ranks_per_host > 0 ? options.ranks_per_host : host.slots, 1);
}

Words host_options(const Options &options, Dialect dialect, const std::string &hostfile) {
  if (!hostfile.empty()) return {dialect == Dialect::hydra ? "-f" : "--hostfile", hostfile};
  std::string list;
  for (const HostEntry &host : options.hosts) {
    list += text(list.empty() ? "" : ",", host.name, ':', slots_of(host, options, dialect));
  }
  return {dialect == Dialect::hydra ? "-hosts" : "--host", list};
}

std::string level_word(Level level, Dialect dialect) {
  return level == Level::package && dialect != Dialect::prrte ? "socket" : text(name_of(level));
}

Words hydra_options(const Options &options, Words words) {
  if (options.labels == Labels::rank) add(words, {"-prepend-rank"});
  if (options.labels == Labels::rank_and_stream) add(words, {"-prepend-pattern", "[1,%r]: "});
  if (const Level level = binding_level(options); level != Level::none) {
    const std::string width = options.cores_per_rank > 1 ? text(':', options.cores_per_rank) : "";
    add(words, {"-bind-to", level_word(level, Dialect::hydra) + width});
    if (options.map_by != Level::none)
      add(words, {"-map-by", level_word(options.map_by, Dialect::hydra)});
  }
  return words;
}

Words open_mpi_options(Options options, Dialect dialect, Words words) {
  apply_binding_of_hosts(options);
  if (!options.listed_processors.empty()) {
    fail(ErrorClass::argument, "binding=user on other machines needs Hydra (mpiexec.hydra)");
  }
  std::string policy = options.map_by != Level::none ? level_word(options.map_by, dialect) : "slot";
  if (options.deals_ranks_to_hosts) policy = "node";
  if (options.cores_per_rank > 1) policy += text(":PE=", options.cores_per_rank);
  const Level level = binding_level(options);
  words.insert(words.begin(), "--allow-run-as-root");
  add(words, {"--map-by", policy + ":OVERSUBSCRIBE"});
  add(words, {"--bind-to",
              level == Level::none ? "none" : level_word(level, dialect) + ":overload-allowed"});
  if (options.labels != Labels::none) {
    if (dialect == Dialect::prrte) add(words, {"--output", "tag"});
    if (dialect == Dialect::open_mpi) add(words, {"--tag-output"});
  }
  if (whole_seconds(options) > 0) add(words, {"--timeout", text(whole_seconds(options))});
  return words;
}

/// Open MPI's launchers pass on only what they are told to.
bool is_needed_remotely(std::string_view name) {
  return name.starts_with("TRANSOM_") || name.starts_with("UCX_") || name == "LD_LIBRARY_PATH";
}

void add_program(Words &words, const Options &options, const Program &program, Dialect dialect,
                 const Environment &environment) {
  add(words, {"-n", text(program.ranks)});
  const std::string &directory = directory_of(options, program);
  if (!directory.empty()) add(words, {dialect == Dialect::hydra ? "-wdir" : "--wdir", directory});

  const bool inherits = inherits_environment(options, program);
  Environment variables;
  if (dialect == Dialect::hydra && !inherits) add(words, {"-envnone"});
  if (dialect != Dialect::hydra && inherits) {
    variables = environment;
    std::erase_if(variables, [](const auto &entry) { return !is_needed_remotely(entry.first); });
  }
  set_variables(variables, options, program, environment);
  for (const auto &[name, value] : variables) {
    if (dialect == Dialect::hydra) add(words, {"-env", name, value});
    if (dialect != Dialect::hydra) add(words, {"-x", text(name, '=', value)});
  }

  const std::string &name = program.command.front();
  words.push_back(search(program.search_path, name).value_or(name));
  words.insert(words.end(), program.command.begin() + 1, program.command.end());
}

}  // namespace

std::string translate_hostfile(const Options &options, Dialect dialect) {
  const bool is_hydra = dialect == Dialect::hydra;
  std::string lines;
  bool is_needed = false;
  for (const HostEntry &host : options.hosts) {
    if (is_hydra && !host.port.empty()) {
      fail(ErrorClass::argument, "Hydra takes no port= for host '", host.name,
           "': give the port in ~/.ssh/config");
    }
    std::string keys;
    if (!host.user.empty()) keys += text(is_hydra ? " user=" : " username=", host.user);
    if (!host.port.empty()) keys += text(" port=", host.port);
    if (is_hydra && !host.binding.empty()) keys += text(" binding=", host.binding);
    is_needed = is_needed || !keys.empty();
    lines +=
        text(host.name, is_hydra ? ":" : " slots=", slots_of(host, options, dialect), keys, '\n');
  }
  return is_needed ? lines : "";
}

Words translate(const Options &options, Dialect dialect, const Environment &environment,
                const std::string &hostfile) {
  const Words hosts = host_options(options, dialect, hostfile);
  Words words = dialect == Dialect::hydra ? hydra_options(options, hosts)
                                          : open_mpi_options(options, dialect, hosts);
  for (const Program &program : options.programs) {
    if (&program != &options.programs.front()) add(words, {":"});
    add_program(words, options, program, dialect, environment);
  }
  return words;
}

std::optional<RemoteLauncher> find_remote_launcher() {
  const char *directories = std::getenv("PATH");
  for (const auto &[name, dialect] : launchers) {
    if (auto path = search(directories != nullptr ? directories : "", name)) {
      return RemoteLauncher{std::move(*path), dialect};
    }
  }
  return std::nullopt;
}

void hand_over(const Options &options, const HostEntry &remote) {
  if (options.virtual_hosts > 0) {
    fail(ErrorClass::argument, "--virtual-hosts splits this machine, so it cannot go with host '",
         remote.name, "'");
  }
  const auto launcher = find_remote_launcher();
  if (!launcher) {
    throw CannotRun(CannotRun::not_found,
                    text("'", remote.name,
                         "' is another machine, and no launcher that can reach it is on PATH: "
                         "install Hydra (mpiexec.hydra, Debian's package mpich) or PRRTE (prterun, "
                         "or Debian's openmpi-bin), or use srun inside a Slurm allocation"));
  }
  std::string hostfile;
  if (const std::string lines = translate_hostfile(options, launcher->dialect); !lines.empty()) {
    // The launcher inherits it, and nothing is left to remove.
    const int file = memfd_create("hostfile", 0);
    if (file < 0 || !write_all(file, lines)) fail_system("write a hostfile");
    hostfile = text("/proc/", getpid(), "/fd/", file);
  }
  Words command =
      translate(with_abi_variables(options), launcher->dialect, own_environment(), hostfile);
  command.insert(command.begin(), launcher->path);
  unsetenv("MPIEXEC_TIMEOUT");
  if (launcher->dialect == Dialect::hydra && whole_seconds(options) > 0) {
    setenv("MPIEXEC_TIMEOUT", text(whole_seconds(options)).c_str(), 1);
  }
  execv(launcher->path.c_str(), pointers_to(command).data());
  fail_system(text("run '", launcher->path, "'"));
}

int hand_over_and_wait(const Options &options, const HostEntry &remote) {
  return supervise([&](const Supervision &supervision) -> int {
    sigprocmask(SIG_SETMASK, &supervision.original_mask, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    hand_over(options, remote);
  });
}

}  // namespace transom::launcher
