#include "launcher/remote_launch.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/error.hpp"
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
std::string host_list(const Options &options, bool one_slot_each) {
  std::string list;
  for (const Host &host : options.hosts) {
    const int slots = options.ranks_per_host > 0 ? options.ranks_per_host : host.slots;
    list += text(list.empty() ? "" : ",", host.name, ':', one_slot_each ? 1 : std::max(slots, 1));
  }
  return list;
}

std::string level_word(Level level, Dialect dialect) {
  return level == Level::package && dialect != Dialect::prrte ? "socket" : text(name_of(level));
}

Words hydra_options(const Options &options) {
  Words words{"-hosts", host_list(options, options.deals_ranks_to_hosts)};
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

Words open_mpi_options(const Options &options, Dialect dialect) {
  std::string policy = options.map_by != Level::none ? level_word(options.map_by, dialect) : "slot";
  if (options.deals_ranks_to_hosts) policy = "node";
  if (options.cores_per_rank > 1) policy += text(":PE=", options.cores_per_rank);
  const Level level = binding_level(options);
  Words words{"--allow-run-as-root", "--host", host_list(options, false)};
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

Words translate(const Options &options, Dialect dialect, const Environment &environment) {
  Words words =
      dialect == Dialect::hydra ? hydra_options(options) : open_mpi_options(options, dialect);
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

void hand_over(const Options &options, const Host &remote) {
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
  Words command = translate(options, launcher->dialect, own_environment());
  command.insert(command.begin(), launcher->path);
  unsetenv("MPIEXEC_TIMEOUT");
  if (launcher->dialect == Dialect::hydra && whole_seconds(options) > 0) {
    setenv("MPIEXEC_TIMEOUT", text(whole_seconds(options)).c_str(), 1);
  }
  execv(launcher->path.c_str(), pointers_to(command).data());
  fail_system(text("run '", launcher->path, "'"));
}

int hand_over_and_wait(const Options &options, const Host &remote) {
  return supervise([&](const Supervision &supervision) -> int {
    sigprocmask(SIG_SETMASK, &supervision.original_mask, nullptr);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    hand_over(options, remote);
  });
}

}  // namespace transom::launcher
