#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/hosts.hpp"

// The command line of mpiexec. Nothing here does input or output.
namespace transom::launcher {

inline constexpr int most_ranks = 1'000'000;

struct Variable {
  std::string name;
  /// None passes on the value that mpiexec has.
  std::optional<std::string> value;
};

/// What can be set for the whole job, and again for one program.
struct Surroundings {
  std::vector<Variable> variables;
  std::optional<bool> inherits_environment;
  std::string directory;
};

/// One part of "prog1 : prog2".
struct Program {
  /// 0 if it was not given.
  int ranks = 0;
  Surroundings surroundings;
  std::string search_path;
  std::vector<std::string> command;
};

enum class Mode { run, help, version };
enum class Labels { none, rank, rank_and_stream };
enum class Level { none, hwthread, core, l1cache, l2cache, l3cache, numa, package };

struct Options {
  Mode mode = Mode::run;
  std::vector<Program> programs;
  Surroundings surroundings;
  Labels labels = Labels::none;
  /// Zero is no limit.
  std::optional<std::chrono::milliseconds> timeout;
  /// Empty if it was not asked for.
  std::string profile_file;
  std::string trace_file;
  bool checks = false;
  /// A tool's last chance before a timeout ends the job.
  std::function<void()> on_timeout;

  std::optional<Level> bind_to;
  /// Consecutive ranks go to different objects of this level.
  Level map_by = Level::none;
  int cores_per_rank = 1;
  /// The processors of each rank in turn, if a hostfile lists them.
  std::vector<std::vector<int>> listed_processors;

  std::vector<HostEntry> hosts;
  std::string hostfile;
  int virtual_hosts = 0;
  /// 0 if it was not given.
  int ranks_per_host = 0;
  bool deals_ranks_to_hosts = false;
};

/// Takes the arguments after the program's name. Fails with a message for the user.
Options parse_options(std::span<const std::string> arguments);
/// Takes on the binding that the hosts give, for a launcher that has one binding for all.
void apply_binding_of_hosts(Options &options);
std::chrono::milliseconds parse_seconds(std::string_view what, std::string_view value);
std::string_view name_of(Level level);
/// What ranks are bound to: --map-by implies a binding, unless --bind-to says otherwise.
Level binding_level(const Options &options);
std::string help_text();

}  // namespace transom::launcher
