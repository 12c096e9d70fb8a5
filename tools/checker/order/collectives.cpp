#include "tools/checker/order/collectives.hpp"

#include "tools/checker/analysis/inbox.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

using tools::DataFlow;

void find_neighbours(MPI_Comm comm, int rank, Exchange &exchange) {
  std::vector<int> &sources = exchange.sources;
  int topology = MPI_UNDEFINED;
  int count = 0;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_DIST_GRAPH) {
    int outgoing = 0;
    int is_weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &count, &outgoing, &is_weighted);
    sources.resize(count);
    exchange.destinations.resize(outgoing);
    std::vector<int> weights(std::max(count, outgoing) + 1);
    PMPI_Dist_graph_neighbors(comm, count, sources.data(), weights.data(), outgoing,
                              exchange.destinations.data(), weights.data());
    return;
  }
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &count);
    sources.resize(std::size_t{2} * count);
    for (std::size_t at = 0; at < sources.size(); at += 2)
      PMPI_Cart_shift(comm, static_cast<int>(at / 2), 1, &sources[at], &sources[at + 1]);
    std::erase(sources, MPI_PROC_NULL);
  } else {
    PMPI_Graph_neighbors_count(comm, rank, &count);
    sources.resize(count);
    PMPI_Graph_neighbors(comm, rank, count, sources.data());
  }
  exchange.destinations = sources;
}

}  // namespace

Exchange plan_exchange(MPI_Comm comm, DataFlow flow, int root) {
  const Guard guard;
  const Shared<Communicator> known = find_communicator(comm);
  if (!known) return {};
  const std::vector<int> &peers = known->peers;
  Exchange exchange{mix(known->identity, ++known->collectives, 'c') | 1, {}, {}};
  if (flow == DataFlow::all_to_all) {
    exchange.sources = exchange.destinations = peers;
  } else if (flow == DataFlow::prefix) {
    exchange.sources.assign(peers.begin(), peers.begin() + known->rank);
    exchange.destinations.assign(peers.begin() + known->rank + 1, peers.end());
  } else if (flow == DataFlow::neighbours) {
    find_neighbours(comm, known->rank, exchange);
    for (int &rank : exchange.sources) rank = peers[rank];
    for (int &rank : exchange.destinations) rank = peers[rank];
  } else if (known->is_inter ? root == MPI_ROOT : root == known->rank) {
    (flow == DataFlow::to_root ? exchange.sources : exchange.destinations) = peers;
  } else if (root != MPI_PROC_NULL) {
    (flow == DataFlow::to_root ? exchange.destinations : exchange.sources).assign(1, peers[root]);
  }
  std::erase(exchange.sources, own_rank);
  std::erase(exchange.destinations, own_rank);
  return exchange;
}

void begin_exchange(const Exchange &exchange) {
  const Guard guard;
  if (exchange.channel == 0) return publish_clock();
  send_letters(exchange.destinations, exchange.channel);
}

void end_exchange(const Exchange &exchange) {
  for (const int rank : exchange.sources) await_letter(rank, exchange.channel);
  const Guard guard;
  if (exchange.channel == 0) acquire_published();
}

void before_collective(MPI_Comm comm) {
  const Guard guard;
  if (!find_communicator(comm)) publish_clock();
}

void after_collective(MPI_Comm comm, DataFlow flow, int root) {
  std::size_t *lanes = nullptr;
  if (flow == DataFlow::all_to_all) {
    const Guard guard;
    const Shared<Communicator> known = find_communicator(comm);
    if (known && !known->is_inter) lanes = &known->lanes;
  }
  if (lanes != nullptr) return void(join_all(comm, *lanes, 0));
  const Exchange exchange = plan_exchange(comm, flow, root);
  begin_exchange(exchange);
  end_exchange(exchange);
}

BarrierFlags join_all(MPI_Comm comm, std::size_t &lanes, std::uint64_t window, BarrierFlags flags) {
  Clock own;
  {
    const Guard guard;
    own = own_strand().release();
    ship_if_due();
  }
  // The flags, the longest clock's length, and as much of the clock as all expect.
  constexpr std::size_t length_at = std::tuple_size_v<BarrierFlags>;
  PooledVector<Tick> words;
  do {
    if (!words.empty()) lanes = words[length_at];
    words.assign(length_at + 1 + lanes, 0);
    std::ranges::copy(flags, words.begin());
    words[length_at] = own.ticks().size();
    std::copy_n(own.ticks().begin(), std::min(lanes, own.ticks().size()), &words[length_at + 1]);
    PMPI_Allreduce(MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), MPI_UINT64_T,
                   MPI_MAX, comm);
  } while (words[length_at] > lanes);

  const auto common = std::span(words).subspan(length_at + 1);
  int size = 0;
  PMPI_Comm_size(comm, &size);
  const Guard guard;
  own_strand().acquire(common);
  if (size == job_size || window != 0)
    LockedHistory()->pass(size == job_size ? 0 : window, Clock(common));
  std::copy_n(words.begin(), flags.size(), flags.begin());
  return flags;
}

}  // namespace transom::checker
