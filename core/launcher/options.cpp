#include "launcher/options.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"
#include "launcher/abi_choice.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

constexpr int most_seconds = 1'000'000'000;
constexpr std::array<std::string_view, 8> level_names{"none",    "hwthread", "core", "l1cache",
                                                      "l2cache", "l3cache",  "numa", "package"};

/// What an option's handler works with.
struct Parser {
  std::span<const std::string> rest;
  Options options;
  /// The option being read, as it was typed, and what followed its "=".
  std::string_view option;
  std::optional<std::string_view> attached;

  Program &program() { return options.programs.back(); }

  std::string_view next() {
    const std::string_view word = rest.front();
    rest = rest.subspan(1);
    return word;
  }

  std::string value() {
    if (const auto given = std::exchange(attached, std::nullopt)) return std::string(*given);
    if (rest.empty()) fail(ErrorClass::argument, option, " needs a value");
    return std::string(next());
  }

  std::string path() {
    std::string name = value();
    if (name.empty()) fail(ErrorClass::argument, option, " needs a path, not an empty word");
    return name;
  }

  int count() { return parse_count(option, value()); }

  /// NAME or NAME=VALUE.
  Variable variable() {
    const std::string word = value();
    const auto equals = word.find('=');
    if (word.empty() || equals == 0) {
      fail(ErrorClass::argument, option, " needs the name of a variable, not '", word, "'");
    }
    if (equals == std::string::npos) return {word, std::nullopt};
    return {word.substr(0, equals), word.substr(equals + 1)};
  }

  /// NAME VALUE or NAME=VALUE.
  Variable assignment() {
    Variable result = variable();
    if (!result.value) result.value = value();
    return result;
  }

  void pass_only_listed(Surroundings &surroundings) {
    surroundings.inherits_environment = false;
    const std::string list = value();
    for (const auto name : split(list, ", ")) {
      surroundings.variables.push_back({std::string(name), std::nullopt});
    }
  }

  Level level(std::string_view name) const {
    if (name == "socket") return Level::package;
    const auto *found = std::ranges::find(level_names, name);
    if (found == level_names.end()) {
      fail(ErrorClass::argument, option, " does not know '", name,
           "': the levels are none, hwthread, core, l1cache, l2cache, l3cache, numa and package");
    }
    return static_cast<Level>(found - level_names.begin());
  }

  /// Open MPI's words after a level. Most of them permit what is always permitted here.
  void read_modifiers(std::span<const std::string_view> words) {
    for (const std::string_view word : words) {
      if (word.starts_with("pe=")) {
        options.cores_per_rank = parse_count("PE=", word.substr(3));
      } else if (word != "oversubscribe" && word != "overload-allowed" && word != "if-supported") {
        fail(ErrorClass::argument, option, " does not know the modifier '", word, "'");
      }
    }
  }
};

void read_bind_to(Parser &parser) {
  const std::string policy = normalised(parser.value());
  const auto words = split(policy, ":,");
  parser.options.bind_to = parser.level(words.empty() ? "" : words[0]);
  parser.read_modifiers(std::span(words).subspan(1));
}

void read_map_by(Parser &parser) {
  const std::string policy = normalised(parser.value());
  const auto words = split(policy, ":,");
  std::size_t used = 1;
  if (policy.starts_with(':')) {
    used = 0;
  } else if (policy.starts_with("ppr")) {
    if (words.size() < 3 || words[2] != "node") {
      fail(ErrorClass::argument, parser.option, " takes ppr only as ppr:N:node, not '", policy,
           "'");
    }
    parser.options.ranks_per_host = parse_count("ppr", words[1]);
    used = 3;
  } else if (const std::string_view first = words.empty() ? "" : words[0]; first == "node") {
    parser.options.deals_ranks_to_hosts = true;
  } else if (first != "slot") {
    parser.options.map_by = parser.level(first);
  }
  parser.read_modifiers(std::span(words).subspan(used));
}

/// "0+1,2-3", as in Hydra.
std::vector<std::vector<int>> parse_processor_lists(std::string_view lists) {
  constexpr int most_processors = 1 << 16;
  std::vector<std::vector<int>> processors;
  for (const std::string_view list : split(lists, ",")) {
    std::vector<int> &own = processors.emplace_back();
    for (const std::string_view range : split(list, "+")) {
      const int first = bootstrap::parse_integer(range.substr(0, range.find('-'))).value_or(-1);
      const int last = bootstrap::parse_integer(range.substr(range.find('-') + 1)).value_or(-1);
      if (first < 0 || last < first || last + std::ssize(own) >= most_processors) {
        fail(ErrorClass::argument, "binding=user needs processor numbers, not '", range, "'");
      }
      for (int processor = first; processor <= last; ++processor) own.push_back(processor);
    }
  }
  return processors;
}

void read_hosts(Parser &parser) {
  for (HostEntry &host : parse_host_list(parser.value())) {
    parser.options.hosts.push_back(std::move(host));
  }
}

void read_virtual_hosts(Parser &parser) {
  parser.options.virtual_hosts = parser.count();
  // Pretend hosts have no need to listen on the machine's real network.
  if (std::getenv("UCX_NET_DEVICES") == nullptr) {
    auto &variables = parser.options.surroundings.variables;
    variables.insert(variables.begin(), {"UCX_NET_DEVICES", "lo"});
  }
}

void read_directory(Parser &parser) {
  // As in Hydra, the first program's directory is the default for the others.
  Options &options = parser.options;
  (options.programs.size() == 1 ? options.surroundings : parser.program().surroundings).directory =
      parser.path();
}

struct Option {
  /// Each is accepted with one dash or two.
  std::string_view names;
  std::string_view values;
  std::string_view help;
  void (*read)(Parser &);
};

constexpr Option table[] = {
    {"-n -np -c", "N", "Start N ranks of this program.",
     [](Parser &p) { p.program().ranks = p.count(); }},
    {"-env", "NAME VALUE", "Set a variable for this program.",
     [](Parser &p) { p.program().surroundings.variables.push_back(p.assignment()); }},
    {"-genv", "NAME VALUE", "Set a variable for all programs.",
     [](Parser &p) { p.options.surroundings.variables.push_back(p.assignment()); }},
    {"-x", "NAME[=VALUE]", "Pass on or set a variable for all programs.",
     [](Parser &p) { p.options.surroundings.variables.push_back(p.variable()); }},
    {"-usize", "N", "Set MPI_UNIVERSE_SIZE.",
     [](Parser &p) {
       p.options.surroundings.variables.push_back({"MPIEXEC_UNIVERSE_SIZE", text(p.count())});
     }},
    {"--abi", "MPI", "What an interpreter or script will load: mpich, openmpi or standard.",
     [](Parser &p) {
       p.options.surroundings.variables.push_back({abi_variable, p.value()});
     }},
    {"-envlist", "A,B", "Pass only these variables to this program.",
     [](Parser &p) { p.pass_only_listed(p.program().surroundings); }},
    {"-genvlist", "A,B", "Pass only these variables to all programs.",
     [](Parser &p) { p.pass_only_listed(p.options.surroundings); }},
    {"-envnone", "", "Pass no variables to this program.",
     [](Parser &p) { p.program().surroundings.inherits_environment = false; }},
    {"-genvnone", "", "Pass no variables to any program.",
     [](Parser &p) { p.options.surroundings.inherits_environment = false; }},
    {"-envall", "", "Pass all variables to this program.",
     [](Parser &p) { p.program().surroundings.inherits_environment = true; }},
    {"-genvall", "", "Pass all variables to all programs (the default).",
     [](Parser &p) { p.options.surroundings.inherits_environment = true; }},
    {"-wdir -wd", "DIR", "Start in this directory.", read_directory},
    {"-path", "DIRS", "Look for this program here before PATH.",
     [](Parser &p) { p.program().search_path = p.path(); }},
    {"-l -prepend-rank", "", "Start each line of output with \"[rank] \".",
     [](Parser &p) { p.options.labels = Labels::rank; }},
    {"--tag-output", "", "Start each line with \"[1,rank]<stdout>: \".",
     [](Parser &p) { p.options.labels = Labels::rank_and_stream; }},
    {"--timeout", "SECONDS", "Report what ranks wait for, and end the job.",
     [](Parser &p) { p.options.timeout = parse_seconds(p.option, p.value()); }},
    {"--check", "", "Report races and other misuse of one-sided communication.",
     [](Parser &p) { p.options.checks = true; }},
    {"--profile", "FILE.html", "Write a page of the job's traffic and times.",
     [](Parser &p) { p.options.profile_file = p.path(); }},
    {"--trace", "FILE.json", "Write a timeline of calls, which Perfetto opens.",
     [](Parser &p) { p.options.trace_file = p.path(); }},
    {"--bind-to", "LEVEL", "none (the default), hwthread, core, numa, package...", read_bind_to},
    {"--map-by", "LEVEL[:PE=N]", "Spread ranks over a level; also node, ppr:N:node.", read_map_by},
    {"-hosts -host -H", "A,B:SLOTS", "Run on these hosts.", read_hosts},
    {"-hostfile -machinefile -f", "FILE", "Run on the hosts in this file.",
     [](Parser &p) { p.options.hostfile = p.path(); }},
    {"-ppn -npernode -N", "N", "Place N ranks on each host in turn.",
     [](Parser &p) { p.options.ranks_per_host = p.count(); }},
    {"--virtual-hosts", "N", "Split this machine into N pretend hosts.", read_virtual_hosts},
    {"--oversubscribe", "", "Accepted: ranks may always outnumber cores.", [](Parser &) {}},
    {"--allow-run-as-root", "", "Accepted: root may always run jobs.", [](Parser &) {}},
    {"--mca", "NAME VALUE", "Accepted and ignored: it tunes another MPI.",
     [](Parser &p) {
       p.value();
       p.value();
     }},
    {"-h --help", "", "Print this text.", [](Parser &p) { p.options.mode = Mode::help; }},
    {"-V --version", "", "Print the version.", [](Parser &p) { p.options.mode = Mode::version; }},
};

std::string_view without_dashes(std::string_view name) {
  return name.substr(name.starts_with("--") ? 2 : 1);
}

const Option &find_option(std::string_view typed) {
  std::string suggestion;
  for (const Option &option : table) {
    for (const std::string_view name : split(option.names, " ")) {
      if (without_dashes(name) == without_dashes(typed)) return option;
      if (normalised(without_dashes(name)) == normalised(without_dashes(typed))) {
        suggestion = text("; did you mean ", name, "?");
      }
    }
  }
  fail(ErrorClass::argument, "unknown option '", typed, "'",
       suggestion.empty() ? "; mpiexec --help lists the options" : suggestion);
}

void read_option(Parser &parser) {
  const std::string_view word = parser.next();
  const auto equals = word.find('=');
  parser.option = word.substr(0, equals);
  if (equals != std::string_view::npos) parser.attached = word.substr(equals + 1);
  find_option(parser.option).read(parser);
  if (parser.attached) fail(ErrorClass::argument, parser.option, " takes no value");
}

void read_program(Parser &parser) {
  parser.options.programs.emplace_back();
  while (!parser.rest.empty() && parser.rest.front().starts_with('-')) {
    if (parser.rest.front() == "--") {
      parser.next();
      break;
    }
    read_option(parser);
    if (parser.options.mode != Mode::run) return;
  }
  while (!parser.rest.empty() && parser.rest.front() != ":") {
    parser.program().command.emplace_back(parser.next());
  }
  if (parser.program().command.empty()) {
    fail(ErrorClass::argument, "no program to run",
         parser.options.programs.size() > 1 ? " after ':'" : "", "; see mpiexec --help");
  }
}

}  // namespace

Options parse_options(std::span<const std::string> arguments) {
  Parser parser;
  parser.rest = arguments;
  for (;;) {
    read_program(parser);
    if (parser.options.mode != Mode::run || parser.rest.empty()) return parser.options;
    parser.next();
  }
}

void apply_binding_of_hosts(Options &options) {
  std::string_view binding;
  for (const HostEntry &host : options.hosts) {
    if (binding.empty()) binding = host.binding;
    if (!host.binding.empty() && host.binding != binding) {
      fail(ErrorClass::argument, "the hostfile has binding=", binding,
           " and binding=", host.binding, ", but only Hydra can bind each host in its own way");
    }
  }
  if (binding.empty()) return;
  const std::string_view name = binding.substr(0, binding.find(':'));
  const std::string_view detail = binding.substr(std::min(name.size() + 1, binding.size()));
  options.bind_to = Level::none;
  if (name == "user") {
    options.listed_processors = parse_processor_lists(detail);
    return;
  }
  Parser parser;
  parser.option = "binding=";
  options.bind_to = name == "rr" ? Level::hwthread : parser.level(name);
  options.cores_per_rank = detail.empty() ? 1 : parse_count("the width of binding=", detail);
}

std::chrono::milliseconds parse_seconds(std::string_view what, std::string_view value) {
  const std::string word = normalised(value);
  double seconds = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), seconds);
  if (error != std::errc{} || end != word.data() + word.size() ||
      !(seconds >= 0 && seconds <= most_seconds)) {
    fail(ErrorClass::argument, what, " needs a number of seconds from 0 (no limit) to ",
         most_seconds, ", not '", value, "'");
  }
  return std::chrono::milliseconds(seconds == 0 ? 0 : std::max(1LL, std::llround(seconds * 1000)));
}

std::string_view name_of(Level level) { return level_names[static_cast<std::size_t>(level)]; }

Level binding_level(const Options &options) {
  return options.bind_to.value_or(options.cores_per_rank > 1 ? Level::core : options.map_by);
}

std::string help_text() {
  constexpr std::size_t column = 38;
  std::string help =
      "Usage: mpiexec [options] program [arguments] [: [options] program [arguments]]...\n\n";
  for (const Option &option : table) {
    std::string left;
    for (const auto name : split(option.names, " ")) left += text(left.empty() ? "  " : ", ", name);
    left += text(' ', option.values);
    left.resize(std::max(column, left.size() + 1), ' ');
    help += text(left, option.help, '\n');
  }
  return help +
         "\nOptions take one dash or two. MPIEXEC_TIMEOUT is the default for --timeout.\n"
         "SIGUSR1 makes mpiexec print what each rank is waiting for.\n";
}

}  // namespace transom::launcher
