#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "base/error.hpp"
#include "bootstrap/process_mapping.hpp"
#include "launcher/placement.hpp"
#include "launcher/remote_launch.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

using Words = std::vector<std::string>;

Options parse(std::string_view line) {
  const auto pieces = split(line, " ");
  return parse_options(Words(pieces.begin(), pieces.end()));
}

template <class Action>
std::string complaint_of(Action action) {
  try {
    action();
  } catch (const Error &error) {
    return error.what();
  }
  return "no complaint";
}

int ranks_of(std::string_view line) {
  Options options = parse(line);
  return settle_rank_counts(options);
}

std::string translated(std::string_view line, Dialect dialect) {
  Options options = parse(line);
  settle_rank_counts(options);
  std::string command;
  for (const auto &word : translate(options, dialect, {{"TRANSOM_X", "1"}, {"B", "2"}})) {
    command += text(command.empty() ? "" : " ", word);
  }
  return command;
}

TEST(Options, AcceptsEverySpellingOfAValue) {
  for (const char *line : {"-n 3 a", "--n 3 a", "-np 3 a", "--np=3 a", "-c=3 a", "-n 3 -- a"}) {
    EXPECT_EQ(ranks_of(line), 3) << line;
  }
  EXPECT_EQ(parse("--bind-to Socket:overload-allowed a").bind_to, Level::package);
  EXPECT_EQ(parse("--map-by ppr:4:node:PE=2 a").cores_per_rank, 2);
  EXPECT_EQ(parse("--timeout 0.25 a").timeout, std::chrono::milliseconds(250));
}

TEST(Options, LeavesAProgramItsArguments) {
  const Options options = parse("-n 2 a -n 5 --help : -env X -1 b");
  ASSERT_EQ(options.programs.size(), 2U);
  EXPECT_EQ(options.programs[0].command, (Words{"a", "-n", "5", "--help"}));
  EXPECT_EQ(options.programs[1].surroundings.variables.at(0).value, "-1");
}

TEST(Options, NamesEachMistake) {
  const std::pair<const char *, const char *> cases[] = {
      {"", "no program"},
      {"a :", "after ':'"},
      {"--frobnicate a", "'--frobnicate'"},
      {"-NP 2 a", "did you mean -np"},
      {"-n", "-n needs a value"},
      {"-n 0 a", "not '0'"},
      {"-n 2x a", "not '2x'"},
      {"-n 99999999999 a", "from 1 to 1000000"},
      {"-n 1000000 a : b", "1000001 ranks"},
      {"-l=1 a", "takes no value"},
      {"-x =1 a", "name of a variable"},
      {"--timeout nan a", "not 'nan'"},
      {"--timeout -1 a", "not '-1'"},
      {"--bind-to cpu a", "'cpu'"},
      {"--bind-to : a", "does not know ''"},
      {"--map-by ppr:2 a", "ppr:N:node"},
      {"--map-by core:span a", "'span'"},
      {"-hosts -oProxy a", "not a host name"},
  };
  for (const auto &mistake : cases) {
    const std::string complaint = complaint_of([&] { ranks_of(mistake.first); });
    EXPECT_NE(complaint.find(mistake.second), std::string::npos) << complaint;
  }
}

TEST(Options, AnyCommandLineGivesAJobOrAComplaint) {
  const Words vocabulary{"-n",        "2",         "0",      ":",       "--",    "-",
                         "a",         "",          "=",      "-env",    "-x",    "--map-by",
                         "--bind-to", "ppr",       "ppr:2:", "a:2",     "-ppn=", "-hosts",
                         "--mca",     "--timeout", "-wdir",  ":pe=2,,", "-l"};
  EXPECT_TRUE(rc::check([&] {
    for (int round = 0; round < 20; ++round) {
      const auto words =
          *rc::gen::resize(8, rc::gen::container<Words>(rc::gen::elementOf(vocabulary)));
      Options options;
      if (complaint_of([&] { options = parse_options(words); }) != "no complaint") continue;
      RC_ASSERT(settle_rank_counts(options) >= std::ssize(options.programs));
      for (const Program &program : options.programs) RC_ASSERT(!program.command.empty());
    }
  }));
}

TEST(Placement, CountsRanksFromHostsWhenNoneAreGiven) {
  EXPECT_EQ(ranks_of("a"), 1);
  EXPECT_EQ(ranks_of("-hosts x:3,y a"), 4);
  EXPECT_EQ(ranks_of("-hosts x:3,y -ppn 4 a"), 8);
  EXPECT_EQ(ranks_of("--virtual-hosts 3 a"), 3);
  EXPECT_EQ(ranks_of("-hosts x:3 a : b"), 2);
}

TEST(Placement, SplitsRanksIntoEvenBlocks) {
  EXPECT_TRUE(rc::check([] {
    Options options;
    options.virtual_hosts = *rc::gen::inRange(1, 40);
    const int ranks = *rc::gen::inRange(1, 200);
    const auto hosts =
        bootstrap::parse_process_mapping(process_mapping(options, ranks), ranks).value();
    const int used = std::min(ranks, options.virtual_hosts);
    RC_ASSERT(std::is_sorted(hosts.begin(), hosts.end()));
    for (int host = 0; host < used; ++host) {
      const int share = ranks / used + (host < ranks % used ? 1 : 0);
      RC_ASSERT(std::count(hosts.begin(), hosts.end(), host) == share);
    }
  }));
}

TEST(Hostfile, ReadsTheFormsOfBothFamilies) {
  const auto hosts = parse_hostfile(
      "\xef\xbb\xbf# cluster\r\n\r\na\r\n  b:4 # fast\n\tc Slots = 2 max_slots=8\rd "
      "max-slots=3\n::1");
  EXPECT_EQ(hosts, (std::vector<HostEntry>{{"a", 0}, {"b", 4}, {"c", 2}, {"d", 3}, {"::1", 0}}));
}

TEST(Hostfile, PassesOnTheOtherKeysOfBothFamilies) {
  Options options;
  options.hosts = parse_hostfile("a:2 binding=core:2 user=ada\nb count=3 count-max=4 sockets=2");
  EXPECT_EQ(translate_hostfile(options, Dialect::hydra), "a:2 user=ada binding=core:2\nb:3\n");
  EXPECT_EQ(translate_hostfile(options, Dialect::prrte), "a slots=2 username=ada\nb slots=3\n");
  apply_binding_of_hosts(options);
  EXPECT_EQ(options.bind_to, Level::core);
  EXPECT_EQ(options.cores_per_rank, 2);

  options.hosts = parse_hostfile("a binding=user:0+2,4-6");
  apply_binding_of_hosts(options);
  EXPECT_EQ(options.listed_processors, (std::vector<std::vector<int>>{{0, 2}, {4, 5, 6}}));
  for (const char *lines : {"a binding=user:x", "a binding=x", "a binding=core\nb binding=numa"}) {
    options.hosts = parse_hostfile(lines);
    EXPECT_THROW(apply_binding_of_hosts(options), Error) << lines;
  }
}

TEST(Hostfile, NamesTheLineOfAMistake) {
  for (const char *line : {"b:0", "b:", "b slots", "b slots=x", "b c", "b,c", "$(b)", ":2"}) {
    const auto complaint = complaint_of([&] { parse_hostfile(text("a\r\n\r\n", line)); });
    EXPECT_TRUE(complaint.starts_with("line 3: ")) << complaint;
  }
  EXPECT_THROW(parse_hostfile("# nothing\n"), Error);
  EXPECT_THROW(parse_hostfile(std::string("a\0\n\0", 4)), Error);
}

TEST(Handover, SpeaksEachLaunchersOptions) {
  const char *line = "-hosts x,y -ppn 2 -x B -l --timeout 1.5 -n 3 a 1 : -wdir /d b";
  EXPECT_EQ(translated(line, Dialect::hydra),
            "-hosts x:2,y:2 -prepend-rank -n 3 -env B 2 a 1 : -n 1 -wdir /d -env B 2 b");
  EXPECT_EQ(translated(line, Dialect::open_mpi),
            "--allow-run-as-root --host x:2,y:2 --map-by slot:OVERSUBSCRIBE --bind-to none "
            "--tag-output --timeout 2 -n 3 -x B=2 -x TRANSOM_X=1 a 1 : "
            "-n 1 --wdir /d -x B=2 -x TRANSOM_X=1 b");
}

}  // namespace
}  // namespace transom::launcher
