#include "comm/collectives.hpp"

#include "comm/algorithms.hpp"
#include "comm/host_layout.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

/// The teams of a communicator that spans hosts. Only one rank of each host uses the network.
struct Hosts {
  explicit Hosts(const Scope &scope)
      : layout(*scope.communicator.hosts()),
        local(scope.collective, layout.local, layout.local.rank_of(transport::rank())),
        leaders(scope.collective, layout.leaders, layout.leaders.rank_of(transport::rank())) {}

  bool is_leader() const { return local.rank() == 0; }

  const HostLayout &layout;
  Team local;
  Team leaders;
};

bool reduces_by_host(const Scope &scope, const Reducer &reducer) {
  const HostLayout *layout = scope.communicator.hosts();
  return layout != nullptr && (reducer.is_commutative || layout->is_in_order);
}

Routine barrier_by_host(Scope scope) {
  const Hosts hosts(scope);
  co_await algorithms::barrier(hosts.local);
  if (hosts.is_leader()) co_await algorithms::barrier(hosts.leaders);
  co_await algorithms::barrier(hosts.local);
}

Routine broadcast_by_host(Scope scope, Buffer data, int root) {
  const Hosts hosts(scope);
  const int local_root = hosts.layout.local.rank_of(scope.communicator.group()->job_rank(root));
  // A root that is no leader must reach its leader first. Any other host hears from its leader.
  if (local_root > 0) co_await algorithms::broadcast(hosts.local, data, local_root);
  if (hosts.is_leader())
    co_await algorithms::broadcast(hosts.leaders, data, hosts.layout.host_of_member[root]);
  if (local_root <= 0) co_await algorithms::broadcast(hosts.local, data, 0);
}

Routine reduce_by_host(Scope scope, Buffer mine, Buffer result, const Reducer &reducer, int root) {
  const Hosts hosts(scope);
  const int local_root = hosts.layout.local.rank_of(scope.communicator.group()->job_rank(root));
  const bool is_root = scope.communicator.rank() == root;
  const Scratch scratch = hosts.is_leader() && !is_root ? Scratch(mine) : Scratch();
  const Buffer sum = is_root ? result : scratch.buffer();
  co_await algorithms::reduce(hosts.local, mine, sum, reducer, 0);
  if (hosts.is_leader()) {
    co_await algorithms::reduce(hosts.leaders, sum, sum, reducer,
                                hosts.layout.host_of_member[root]);
    if (local_root > 0) co_await algorithms::send_to(hosts.local, local_root, sum);
  } else if (is_root) {
    co_await algorithms::receive_from(hosts.local, 0, result);
  }
}

Routine allreduce_by_host(Scope scope, Buffer mine, Buffer result, const Reducer &reducer) {
  const Hosts hosts(scope);
  co_await algorithms::reduce(hosts.local, mine, result, reducer, 0);
  if (hosts.is_leader()) co_await algorithms::allreduce(hosts.leaders, result, result, reducer);
  co_await algorithms::broadcast(hosts.local, result, 0);
}

// Within this process's group, on either kind of communicator.

Routine local_barrier(Scope scope) {
  if (scope.communicator.hosts() != nullptr) return barrier_by_host(scope);
  return algorithms::barrier(scope.local());
}

Routine local_broadcast(Scope scope, const Buffer &data, int root) {
  if (scope.communicator.hosts() != nullptr) return broadcast_by_host(scope, data, root);
  return algorithms::broadcast(scope.local(), data, root);
}

Routine local_reduce(Scope scope, const Buffer &mine, const Buffer &result, const Reducer &reducer,
                     int root) {
  if (reduces_by_host(scope, reducer)) return reduce_by_host(scope, mine, result, reducer, root);
  return algorithms::reduce(scope.local(), mine, result, reducer, root);
}

// Between the sides of an intercommunicator, through rank 0 of each.

Routine swap_between_leaders(Scope scope, Buffer ours, Buffer theirs) {
  if (scope.communicator.rank() != 0) co_return;
  scope.peers().send(0, ours);
  scope.peers().receive(0, theirs);
  co_await scope.collective.round();
}

Routine barrier_across(Scope scope) {
  co_await local_barrier(scope);
  co_await swap_between_leaders(scope, Buffer(), Buffer());
  co_await local_barrier(scope);
}

Routine receive_broadcast_across(Scope scope, Buffer data, int root) {
  if (scope.communicator.rank() == 0) co_await algorithms::receive_from(scope.peers(), root, data);
  co_await local_broadcast(scope, data, 0);
}

Scratch leader_scratch(const Scope &scope, const Buffer &like) {
  return scope.communicator.rank() == 0 ? Scratch(like) : Scratch();
}

Routine send_reduction_across(Scope scope, Buffer mine, const Reducer &reducer, int root) {
  const Scratch sum = leader_scratch(scope, mine);
  co_await local_reduce(scope, mine, sum.buffer(), reducer, 0);
  co_await algorithms::send_to(scope.peers(), root, sum.buffer());
}

Routine allreduce_across(Scope scope, Buffer mine, Buffer result, const Reducer &reducer) {
  const Scratch sum = leader_scratch(scope, mine);
  co_await local_reduce(scope, mine, sum.buffer(), reducer, 0);
  co_await swap_sides(scope, sum.buffer(), result);
}

Routine reduce_scatter_across(Scope scope, Buffer mine, Blocks parts, Buffer result,
                              const Reducer &reducer) {
  const Scratch ours = leader_scratch(scope, mine);
  const Scratch theirs = leader_scratch(scope, mine);
  co_await local_reduce(scope, mine, ours.buffer(), reducer, 0);
  co_await swap_between_leaders(scope, ours.buffer(), theirs.buffer());
  co_await algorithms::scatter_parts(scope.local(), theirs.buffer(), parts, result);
}

bool is_root(const Scope &scope, int root) {
  return root == (scope.communicator.is_inter() ? this_root : scope.communicator.rank());
}

}  // namespace

Routine swap_sides(Scope scope, Buffer ours, Buffer theirs) {
  co_await swap_between_leaders(scope, ours, theirs);
  co_await local_broadcast(scope, theirs, 0);
}

Routine barrier(Scope scope) {
  return scope.communicator.is_inter() ? barrier_across(scope) : local_barrier(scope);
}

[[gnu::flatten]] Routine broadcast(Scope scope, const Buffer &data, int root) {
  if (!scope.communicator.is_inter()) return local_broadcast(scope, data, root);
  if (root == no_process) return {};
  if (root == this_root) return algorithms::send_to(scope.peers(), 0, data);
  return receive_broadcast_across(scope, data, root);
}

Routine gather(Scope scope, const Buffer &mine, const Blocks &all, int root) {
  if (root == no_process) return {};
  if (is_root(scope, root)) return algorithms::gather_from(scope.peers(), mine, all);
  return algorithms::send_to(scope.peers(), root, mine);
}

Routine scatter(Scope scope, const Blocks &all, const Buffer &mine, int root) {
  if (root == no_process) return {};
  if (is_root(scope, root)) return algorithms::scatter_to(scope.peers(), all, mine);
  return algorithms::receive_from(scope.peers(), root, mine);
}

Routine allgather(Scope scope, const Buffer &mine, const Blocks &all) {
  if (scope.communicator.is_inter()) return alltoall(scope, Blocks::repeated(mine), all);
  return algorithms::allgather(scope.local(), mine, all);
}

Routine alltoall(Scope scope, const std::optional<Blocks> &outgoing, const Blocks &incoming) {
  return algorithms::exchange(scope.local(), scope.peers(), outgoing, incoming);
}

Routine exchange_with_neighbours(Scope scope, Blocks outgoing, Blocks incoming) {
  const Neighbourhood &topology = *scope.communicator.topology;
  const Team team = scope.local();
  for (int index = 0; index < std::ssize(topology.destinations); ++index) {
    const int peer = topology.destinations[index];
    if (peer != no_process) team.send(peer, outgoing[index]);
  }
  // On a grid, what a rank sends downwards arrives from above. That decides the order when both
  // neighbours in a dimension are one rank.
  const int flip = topology.has_opposite_pairs ? 1 : 0;
  for (int index = 0; index < std::ssize(topology.sources); ++index) {
    const int peer = topology.sources[index ^ flip];
    if (peer != no_process) team.receive(peer, incoming[index ^ flip]);
  }
  co_await team.round();
}

[[gnu::flatten]] Routine reduce(Scope scope, const Buffer &mine, const Buffer &result,
                                const Reducer &reducer, int root) {
  if (!scope.communicator.is_inter()) return local_reduce(scope, mine, result, reducer, root);
  if (root == no_process) return {};
  if (root == this_root) return algorithms::receive_from(scope.peers(), 0, result);
  return send_reduction_across(scope, mine, reducer, root);
}

Routine allreduce(Scope scope, const Buffer &mine, const Buffer &result, const Reducer &reducer) {
  if (scope.communicator.is_inter()) return allreduce_across(scope, mine, result, reducer);
  if (reduces_by_host(scope, reducer)) return allreduce_by_host(scope, mine, result, reducer);
  return algorithms::allreduce(scope.local(), mine, result, reducer);
}

Routine reduce_scatter(Scope scope, const Buffer &mine, const Blocks &parts, const Buffer &result,
                       const Reducer &reducer) {
  if (scope.communicator.is_inter())
    return reduce_scatter_across(scope, mine, parts, result, reducer);
  return algorithms::reduce_scatter(scope.local(), mine, parts, result, reducer);
}

Routine scan(Scope scope, const Buffer &mine, const Buffer &result, const Reducer &reducer) {
  return algorithms::scan(scope.local(), mine, result, reducer);
}

Routine exclusive_scan(Scope scope, const Buffer &mine, const Buffer &result,
                       const Reducer &reducer) {
  return algorithms::exclusive_scan(scope.local(), mine, result, reducer);
}

}  // namespace transom::comm
