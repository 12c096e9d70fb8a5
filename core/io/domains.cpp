#include "io/domains.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <unordered_map>

namespace transom::io {
namespace {

// Local buffers stay in the processor's cache. A remote file system wants long requests.
constexpr std::int64_t local_buffer_bytes = 512 << 10;
constexpr std::int64_t remote_buffer_bytes = 8 << 20;
constexpr std::int64_t most_local_aggregators = 8;
constexpr std::int64_t local_coarse_bytes = 64 << 10;
constexpr std::int64_t remote_coarse_bytes = 1 << 20;
// A smaller block is that of a page cache, and no unit of locking.
constexpr std::int64_t least_stripe_bytes = 64 << 10;

/// Each host's first rank, then each host's second, and so on. Also gives the number of hosts.
std::vector<int> ranks_across_hosts(std::span<const int> hosts, std::int64_t &host_count) {
  std::unordered_map<int, int> seen;
  std::vector<int> turn;
  for (const int host : hosts) turn.push_back(seen[host]++);
  host_count = std::ssize(seen);
  std::vector<int> ranks(hosts.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::stable_sort(ranks.begin(), ranks.end(),
                   [&](int one, int other) { return turn[one] < turn[other]; });
  return ranks;
}

/// With a multiple or a divisor of the number of servers, each aggregator needs the fewest.
std::int64_t suited_to_servers(std::int64_t aggregators, std::int64_t servers) {
  if (aggregators >= servers) return aggregators / servers * servers;
  std::int64_t divisor = aggregators;
  while (servers % divisor != 0) --divisor;
  return 2 * divisor >= aggregators ? divisor : aggregators;
}

}  // namespace

void StorageTraits::merge(const StorageTraits &other) {
  block_size = std::max(block_size, other.block_size);
  processors = std::min(processors, other.processors);
  is_local = is_local && other.is_local;
}

Domains Domains::plan(const Hints &hints, const StorageTraits &traits, std::span<const int> hosts) {
  const bool is_local = traits.is_local;
  Domains domains;
  std::int64_t count = 0;
  domains.aggregators = ranks_across_hosts(hosts, count);
  if (is_local) count *= std::min(traits.processors, most_local_aggregators);
  count = std::min(hints.cb_nodes > 0 ? hints.cb_nodes : count, std::ssize(hosts));
  if (hints.cb_nodes == 0 && hints.striping_factor > 0) {
    count = suited_to_servers(count, hints.striping_factor);
  }
  domains.aggregators.resize(count);

  const std::int64_t unit = hints.striping_unit > 0 ? hints.striping_unit : traits.block_size;
  const std::int64_t room =
      hints.cb_buffer_size > 0
          ? std::max<std::int64_t>(hints.cb_buffer_size / 2, 1)
          : std::max(is_local ? local_buffer_bytes : remote_buffer_bytes, unit);
  if (room < unit) {
    // A divisor, so that no chunk straddles two blocks.
    const std::int64_t divisor =
        std::gcd(unit, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(room)));
    domains.chunk_bytes = 4 * divisor > room ? divisor : room;
  } else if (!is_local && unit >= least_stripe_bytes) {
    domains.chunk_bytes = unit;
    domains.chunks_per_buffer = room / unit;
  } else {
    domains.chunk_bytes = room / unit * unit;
  }
  domains.coarse_bytes = is_local ? local_coarse_bytes : std::max(remote_coarse_bytes, unit);
  return domains;
}

}  // namespace transom::io
