#include <bit>

#include "comm/algorithms.hpp"

namespace transom::comm::algorithms {
namespace {

/// Everyone gets everyone's data, and reduces it in the order of the ranks.
Routine allreduce_directly(Team team, Buffer mine, Buffer result, const Reducer &reducer) {
  const int last = team.size() - 1;
  for (int peer = 0; peer <= last; ++peer) {
    if (peer != team.rank()) team.send(peer, mine);
  }
  const std::int64_t bytes = mine.bytes();
  const PooledBytes all(bytes * team.size());
  const auto data_of = [&](int rank) { return all.data() + rank * bytes; };
  datatype::copy_bytes(data_of(team.rank()), mine.address, bytes);
  for (int peer = 0; peer <= last; ++peer) {
    if (peer != team.rank()) team.receive(peer, {data_of(peer), bytes});
  }
  co_await team.round();
  team.collective().check();
  datatype::copy_bytes(result.address, data_of(last), bytes);
  for (int peer = last - 1; peer >= 0; --peer) {
    reducer.kernel(result.address, data_of(peer), mine.count);
  }
}

/// The members that remain, a power of two of them, once the first few have paired up and the odd
/// one of each pair stands for both.
class Hypercube {
 public:
  explicit Hypercube(const Team &team)
      : corners_(static_cast<int>(std::bit_floor(static_cast<unsigned>(team.size())))),
        pairs_(team.size() - corners_),
        is_paired_(team.rank() < 2 * pairs_),
        corner_(is_paired_ ? team.rank() / 2 : team.rank() - pairs_) {}

  int corners() const { return corners_; }
  bool is_paired() const { return is_paired_; }
  bool is_upper(int bit) const { return (corner_ & bit) != 0; }
  int rank_across(int bit) const {
    const int other = corner_ ^ bit;
    return other < pairs_ ? 2 * other + 1 : other + pairs_;
  }

 private:
  int corners_;
  int pairs_;
  bool is_paired_;
  int corner_;
};

/// Short data is swapped whole across each dimension. Long data is halved at each, so that every
/// element is reduced once, and the halves are then swapped back (Rabenseifner's algorithm).
Routine allreduce_on_hypercube(Team team, Buffer mine, Buffer result, const Reducer &reducer) {
  const Hypercube cube(team);
  const int rank = team.rank();
  if (cube.is_paired() && rank % 2 == 0) {
    co_await send_to(team, rank + 1, mine);
    co_await receive_from(team, rank + 1, result);
    co_return;
  }
  if (cube.is_paired()) {
    team.combine_on_arrival(rank - 1, result, mine, reducer);
    co_await team.round();
    mine = result;
  }

  // What this member worked on before each halving.
  PooledVector<Buffer> wholes;
  Buffer part = result;
  for (int bit = 1; bit < cube.corners(); bit *= 2) {
    const int peer = cube.rank_across(bit);
    if (result.bytes() / bit <= small_bytes || result.count / bit < 2) {
      team.send(peer, mine);
      team.combine(peer, part, mine, reducer);
    } else {
      const int half = cube.is_upper(bit) ? 1 : 0;
      wholes.push_back(part);
      part = piece(part, half, 2);
      team.send(peer, piece(mine, 1 - half, 2));
      team.combine_on_arrival(peer, part, piece(mine, half, 2), reducer);
    }
    co_await team.round();
    mine = part;
  }
  for (; !wholes.empty(); wholes.pop_back()) {
    const int bit = 1 << (wholes.size() - 1);
    const int half = cube.is_upper(bit) ? 1 : 0;
    team.send(cube.rank_across(bit), piece(wholes.back(), half, 2));
    team.receive(cube.rank_across(bit), piece(wholes.back(), 1 - half, 2));
    co_await team.round();
  }
  if (cube.is_paired()) co_await send_to(team, rank - 1, result);
}

}  // namespace

Routine allreduce(Team team, Buffer mine, Buffer result, const Reducer &reducer) {
  if (mine.bytes() == 0) return {};
  if (team.size() == 1) {
    copy(result, mine);
    return {};
  }
  if (team.size() <= small_team && reducer.kernel != nullptr &&
      mine.bytes() * (team.size() - 1) <= small_bytes)
    return allreduce_directly(team, mine, result, reducer);
  return allreduce_on_hypercube(team, mine, result, reducer);
}

}  // namespace transom::comm::algorithms
