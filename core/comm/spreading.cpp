// The algorithms that move data without reducing it.

#include "comm/algorithms.hpp"

namespace transom::comm::algorithms {
namespace {

/// Bounds the transfers in one round, and so the memory and the length of the queues.
constexpr int peers_per_round = 32;

/// `rank` is at most one size outside the team.
int wrap(int rank, int size) { return rank < 0 ? rank + size : rank >= size ? rank - size : rank; }

/// A k-nomial tree.
Routine broadcast_down_tree(Team team, Buffer data, int root) {
  const std::int64_t size = team.size();
  const int radix = data.bytes() <= small_bytes ? small_team : 2;
  const int position = wrap(team.rank() - root, team.size());
  const auto rank_at = [&](std::int64_t at) {
    return wrap(static_cast<int>(at) + root, team.size());
  };

  // This member's subtree has `span` positions, from its own on.
  std::int64_t span = 1;
  while (span < size && (position & (span * radix - 1)) == 0) span *= radix;
  if (position != 0) {
    team.receive(rank_at(position & -(span * radix)), data);
    co_await team.round();
    if (span == 1 || position + 1 == size) co_return;
  }
  while ((span /= radix) > 0) {
    for (int child = 1; child < radix && position + child * span < size; ++child) {
      team.send(rank_at(position + child * span), data);
    }
  }
  co_await team.round();
}

/// The root sends each member a piece, which that member sends to the rest. Nobody sends or
/// receives more than the data's size.
Routine broadcast_in_pieces(Team team, Buffer data, int root) {
  const bool is_root = team.rank() == root;
  // Members may use different types, so the pieces are of the packed bytes.
  const Scratch scratch = data.type->is_dense() ? Scratch() : Scratch(data.bytes());
  const Buffer packed =
      data.type->is_dense() ? Buffer(data.address, data.bytes()) : scratch.buffer();
  PooledVector<Buffer> pieces(team.size());
  for (int member = 0; member < team.size(); ++member) {
    if (member != root) pieces[member] = piece(packed, member - (member > root), team.size() - 1);
  }

  if (is_root) {
    if (!data.type->is_dense()) copy(packed, data);
    co_await scatter_to(team, Blocks(pieces), Buffer());
    co_return;
  }
  co_await receive_from(team, root, pieces[team.rank()]);
  PooledVector<Buffer> outgoing(team.size(), pieces[team.rank()]);
  outgoing[root] = Buffer();
  co_await exchange(team, team, Blocks(outgoing), Blocks(pieces));
  if (!data.type->is_dense()) copy(data, packed);
}

/// Bruck's algorithm: each member collects the blocks from its own onwards, doubling their number
/// in each round.
Routine allgather_by_doubling(Team team, Buffer mine, Blocks all) {
  const int size = team.size();
  const int rank = team.rank();
  PooledVector<std::int64_t> offsets(size + 1);
  for (int i = 0; i < size; ++i) offsets[i + 1] = offsets[i] + all[wrap(rank + i, size)].bytes();
  const Scratch scratch(offsets[size]);
  const auto blocks = [&](int first, int count) {
    return slice(scratch.buffer(), offsets[first], offsets[first + count] - offsets[first]);
  };

  team.collective().deliver(blocks(0, 1), mine);
  for (int held = 1; held < size;) {
    const int count = std::min(held, size - held);
    team.send(wrap(rank - held, size), blocks(0, count));
    team.receive(wrap(rank + held, size), blocks(held, count));
    co_await team.round();
    held += count;
  }
  for (int i = 0; i < size; ++i) copy(all[wrap(rank + i, size)], blocks(i, 1));
}

}  // namespace

/// Dissemination: each round multiplies the members that one has heard from by the radix.
Routine barrier(Team team) {
  const int size = team.size();
  const int radix = size <= small_team ? small_team : 4;
  for (std::int64_t stride = 1; stride < size; stride *= radix) {
    for (int step = 1; step < radix && step * stride < size; ++step) {
      const int distance = static_cast<int>(step * stride);
      team.send(wrap(team.rank() + distance, size), Buffer());
      team.receive(wrap(team.rank() - distance, size), Buffer());
    }
    co_await team.round();
  }
}

Routine broadcast(Team team, Buffer data, int root) {
  constexpr std::int64_t least_piece = 32 << 10;
  if (team.size() == 1 || data.bytes() == 0) return {};
  if (team.size() > 3 && data.bytes() >= least_piece * team.size())
    return broadcast_in_pieces(team, data, root);
  return broadcast_down_tree(team, data, root);
}

Routine gather_from(Team team, Buffer mine, Blocks all) {
  if (team.rank() >= 0) team.collective().deliver(all[team.rank()], mine);
  for (int peer = 0; peer < team.size(); ++peer) {
    if (peer != team.rank() && all[peer].bytes() > 0) team.receive(peer, all[peer]);
  }
  co_await team.round();
}

Routine scatter_to(Team team, Blocks all, Buffer mine) {
  for (int peer = 0; peer < team.size(); ++peer) {
    if (peer != team.rank() && all[peer].bytes() > 0) team.send(peer, all[peer]);
  }
  co_await team.round();
  if (team.rank() >= 0) team.collective().deliver(mine, all[team.rank()]);
}

Routine send_to(Team team, int peer, Buffer data) {
  if (data.bytes() > 0) team.send(peer, data);
  co_await team.round();
}

Routine receive_from(Team team, int peer, Buffer buffer) {
  if (buffer.bytes() > 0) team.receive(peer, buffer);
  co_await team.round();
}

/// In step s, the members whose ranks add up to s swap blocks. All take the steps in one order, so
/// each may end its rounds wherever it likes.
Routine exchange(Team team, Team peers, std::optional<Blocks> outgoing, Blocks incoming) {
  constexpr std::int64_t most_copied_bytes = 1 << 20;
  const int steps = std::max(team.size(), peers.size());
  PooledVector<Scratch> copies;
  std::int64_t copied_bytes = 0;
  for (int step = 0; step < steps; ++step) {
    const int peer = wrap(step - team.rank(), steps);
    if (peer < peers.size() && peer != peers.rank()) {
      const Buffer in = incoming[peer];
      Buffer out = outgoing ? (*outgoing)[peer] : in;
      if (!outgoing && in.bytes() > 0) {
        out = copies.emplace_back(in.bytes()).buffer();
        copy(out, in);
        copied_bytes += in.bytes();
      }
      if (out.bytes() > 0) peers.send(peer, out);
      if (in.bytes() > 0) peers.receive(peer, in);
    }
    if (step + 1 == steps || (step + 1) % peers_per_round == 0 ||
        copied_bytes > most_copied_bytes) {
      co_await team.round();
      copies.clear();
      copied_bytes = 0;
    }
  }
  if (outgoing && peers.rank() >= 0)
    team.collective().deliver(incoming[team.rank()], (*outgoing)[team.rank()]);
}

Routine allgather(Team team, Buffer mine, Blocks all) {
  if (team.size() > small_team && all.total_bytes(team.size()) <= small_bytes * team.size() / 4)
    return allgather_by_doubling(team, mine, all);
  return exchange(team, team, Blocks::repeated(mine), all);
}

}  // namespace transom::comm::algorithms
