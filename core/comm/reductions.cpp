// Reductions to one member, to a block for each, and to prefixes.

#include "comm/algorithms.hpp"

namespace transom::comm::algorithms {
namespace {

/// Long data moves in segments, so that the stages of a tree or a chain work at once, and partial
/// results stay in the cache.
std::int64_t segment_count(const Buffer &data) {
  constexpr std::int64_t segment_bytes = 256 << 10;
  if (data.bytes() <= segment_bytes) return data.count;
  return std::max<std::int64_t>(1, segment_bytes / data.type->size());
}

/// Merges neighbouring runs of ranks, which keeps the operands in order. The root holds the result
/// for a run that it is in, and otherwise the run's first rank does.
Routine reduce_up_tree(Team team, Buffer mine, Buffer result, const Reducer &reducer, int root) {
  const int rank = team.rank();
  const auto holder = [root](int first, int length) {
    return root >= first && root - first < length ? root : first;
  };
  const bool has_partial_results = team.size() > 2 || reducer.kernel == nullptr;
  const std::int64_t each = has_partial_results ? segment_count(mine) : mine.count;
  Scratch scratch;
  for (std::int64_t done = 0; done < mine.count; done += each) {
    const std::int64_t count = std::min(each, mine.count - done);
    Buffer partial = slice(mine, done, count);
    for (int length = 1; length < team.size(); length *= 2) {
      const int first = rank & -(2 * length);
      const int other = holder((rank & -length) ^ length, length);
      if (first + length >= team.size()) continue;
      if (holder(first, 2 * length) != rank) {
        team.send(other, partial);
        co_await team.round();
        break;
      }
      if (rank != root && scratch.buffer().count == 0) scratch = Scratch(partial);
      const Buffer merged =
          rank == root ? slice(result, done, count) : slice(scratch.buffer(), 0, count);
      team.combine_on_arrival(other, merged, partial, reducer);
      co_await team.round();
      partial = merged;
    }
  }
}

/// In step d, each member sends to the one d after it. The operation must commute.
Routine reduce_scatter_pairwise(Team team, Blocks parts, Buffer result, const Reducer &reducer,
                                bool is_in_place) {
  const int size = team.size();
  const int rank = team.rank();
  const bool is_short = parts.total_bytes(size) <= small_bytes * size / 4;
  // In place, the result would overwrite blocks that are still to be sent.
  const Scratch scratch = is_in_place ? Scratch(result) : Scratch();
  const Buffer sum = is_in_place ? scratch.buffer() : result;
  Buffer partial = parts[rank];
  for (int distance = 1; distance < size; ++distance) {
    const int to = (rank + distance) % size;
    const int from = (rank - distance + size) % size;
    if (parts[to].bytes() > 0) team.send(to, parts[to]);
    if (sum.bytes() > 0 && is_short) team.combine(from, sum, partial, reducer);
    if (sum.bytes() > 0 && !is_short) team.combine_on_arrival(from, sum, partial, reducer);
    partial = sum;
    if (!is_short || distance + 1 == size) co_await team.round();
  }
  copy(result, sum);
}

Routine reduce_then_scatter(Team team, Buffer mine, Blocks parts, Buffer result,
                            const Reducer &reducer) {
  const Scratch sum = team.rank() == 0 ? Scratch(mine) : Scratch();
  co_await reduce_up_tree(team, mine, sum.buffer(), reducer, 0);
  co_await scatter_parts(team, sum.buffer(), parts, result);
}

/// The root receives the data's size twice, however large the team.
Routine reduce_in_pieces(Team team, Buffer mine, Buffer result, const Reducer &reducer, int root) {
  const auto pieces_of = [&](const Buffer &whole) {
    PooledVector<Buffer> pieces(team.size());
    for (int member = 0; member < team.size(); ++member) {
      pieces[member] = piece(whole, member, team.size());
    }
    return pieces;
  };
  const PooledVector<Buffer> parts = pieces_of(mine);
  const Scratch sum(parts[team.rank()]);
  co_await reduce_scatter_pairwise(team, Blocks(parts), sum.buffer(), reducer, false);
  if (team.rank() == root) {
    const PooledVector<Buffer> results = pieces_of(result);
    co_await gather_from(team, sum.buffer(), Blocks(results));
  } else {
    co_await send_to(team, root, sum.buffer());
  }
}

/// Each round doubles the run of ranks that a partial result covers. Ranks before `first` take no
/// part.
Routine scan_by_doubling(Team team, Buffer mine, Buffer result, const Reducer &reducer, int first) {
  const int rank = team.rank();
  copy(result, mine);
  for (int distance = 1; distance < team.size() - first; distance *= 2) {
    if (distance < team.size() - rank) team.send(rank + distance, result);
    if (rank - distance >= first) team.combine(rank - distance, result, result, reducer);
    co_await team.round();
  }
}

/// Each member passes its result to the next, a segment at a time.
Routine scan_along_chain(Team team, Buffer mine, Buffer result, const Reducer &reducer, int first) {
  const int rank = team.rank();
  const std::int64_t each = segment_count(mine);
  for (std::int64_t done = 0; done < mine.count; done += each) {
    const std::int64_t count = std::min(each, mine.count - done);
    const Buffer segment = slice(result, done, count);
    if (rank == first) {
      copy(segment, slice(mine, done, count));
    } else {
      team.combine_on_arrival(rank - 1, segment, slice(mine, done, count), reducer);
    }
    co_await team.round();
    if (rank + 1 < team.size()) team.send(rank + 1, segment);
  }
  co_await team.round();
}

Routine scan_from(Team team, Buffer mine, Buffer result, const Reducer &reducer, int first) {
  if (mine.bytes() == 0) return {};
  // A chain moves the least data, but its first segment must pass through every member.
  const bool fills_chain = mine.count / segment_count(mine) * small_team >= team.size();
  if (mine.bytes() > small_bytes && fills_chain)
    return scan_along_chain(team, mine, result, reducer, first);
  return scan_by_doubling(team, mine, result, reducer, first);
}

}  // namespace

Routine scatter_parts(Team team, Buffer whole, Blocks parts, Buffer mine) {
  if (team.rank() != 0) {
    co_await receive_from(team, 0, mine);
    co_return;
  }
  PooledVector<Buffer> blocks(team.size());
  std::int64_t first = 0;
  for (int member = 0; member < team.size(); ++member) {
    blocks[member] = slice(whole, first, parts[member].count);
    first += parts[member].count;
  }
  co_await scatter_to(team, Blocks(blocks), mine);
}

Routine reduce(Team team, Buffer mine, Buffer result, const Reducer &reducer, int root) {
  constexpr std::int64_t least_piece = 32 << 10;
  if (mine.bytes() == 0) return {};
  if (team.size() == 1) {
    copy(result, mine);
    return {};
  }
  if (team.size() > small_team && reducer.is_commutative &&
      mine.bytes() >= least_piece * team.size())
    return reduce_in_pieces(team, mine, result, reducer, root);
  return reduce_up_tree(team, mine, result, reducer, root);
}

Routine reduce_scatter(Team team, Buffer mine, Blocks parts, Buffer result,
                       const Reducer &reducer) {
  if (mine.bytes() == 0) return {};
  if (team.size() == 1) {
    copy(result, mine);
    return {};
  }
  const bool is_short = team.size() > small_team && mine.bytes() <= small_bytes;
  if (is_short || !reducer.is_commutative)
    return reduce_then_scatter(team, mine, parts, result, reducer);
  return reduce_scatter_pairwise(team, parts, result, reducer, mine.address == result.address);
}

Routine scan(Team team, Buffer mine, Buffer result, const Reducer &reducer) {
  return scan_from(team, mine, result, reducer, 0);
}

/// Moves the data up by one rank, and scans that.
Routine exclusive_scan(Team team, Buffer mine, Buffer result, const Reducer &reducer) {
  if (mine.bytes() == 0) co_return;
  const int rank = team.rank();
  const Scratch scratch = mine.address == result.address && rank > 0 ? Scratch(mine) : Scratch();
  const Buffer previous = scratch.buffer().count > 0 ? scratch.buffer() : result;
  if (rank + 1 < team.size()) team.send(rank + 1, mine);
  if (rank > 0) team.receive(rank - 1, previous);
  co_await team.round();
  if (rank > 0) co_await scan_from(team, previous, result, reducer, 1);
}

}  // namespace transom::comm::algorithms
