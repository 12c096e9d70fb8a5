#include "launcher/placement.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include "base/error.hpp"

namespace transom::launcher {
namespace {

std::int64_t default_ranks(const Options &options) {
  std::int64_t slots = 0;
  std::set<std::string> names;
  for (const HostEntry &host : options.hosts) {
    slots += std::max(host.slots, 1);
    names.insert(host.name);
  }
  const auto hosts = std::max<std::int64_t>({std::ssize(names), options.virtual_hosts, 1});
  return options.ranks_per_host > 0 ? hosts * options.ranks_per_host : std::max(slots, hosts);
}

}  // namespace

int settle_rank_counts(Options &options) {
  const std::int64_t fallback = options.programs.size() == 1 ? default_ranks(options) : 1;
  std::int64_t total = 0;
  for (Program &program : options.programs) {
    total += program.ranks > 0 ? program.ranks : fallback;
    if (total > most_ranks) {
      fail(ErrorClass::argument, "the job has ", total, " ranks, but the limit is ", most_ranks);
    }
    if (program.ranks == 0) program.ranks = static_cast<int>(fallback);
  }
  return static_cast<int>(total);
}

std::string process_mapping(const Options &options, int ranks) {
  const int hosts = std::clamp(options.virtual_hosts, 1, ranks);
  if (options.ranks_per_host > 0 || options.deals_ranks_to_hosts) {
    return text("(vector,(0,", hosts, ',', std::max(options.ranks_per_host, 1), "))");
  }
  const int fuller_hosts = ranks % hosts;
  std::string mapping = "(vector";
  if (fuller_hosts > 0) mapping += text(",(0,", fuller_hosts, ',', ranks / hosts + 1, ')');
  return text(mapping, ",(", fuller_hosts, ',', hosts - fuller_hosts, ',', ranks / hosts, "))");
}

}  // namespace transom::launcher
