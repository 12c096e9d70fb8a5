#include "comm/basic_collectives.hpp"

#include "comm/algorithms.hpp"
#include "comm/collectives.hpp"
#include "comm/host_layout.hpp"
#include "comm/protocol.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

Buffer bytes_at(const void *address, std::size_t bytes) {
  return {address, static_cast<std::int64_t>(bytes)};
}

struct LargerWord final : Reducer {
  LargerWord() {
    kernel = datatype::dense_kernel(datatype::Element::uint64, datatype::Operation::max);
  }
  void apply(const Buffer &inout, const Buffer &in) const override {
    kernel(inout.address, in.address, in.count);
  }
};

}  // namespace

void allreduce_largest(Communicator &communicator, std::span<std::uint64_t> words) {
  const Buffer buffer(words.data(), std::ssize(words),
                      *datatype::predefined_at(datatype::uint64_index));
  const LargerWord reducer;
  Collective collective(communicator);
  collective.run(allreduce({collective, communicator}, buffer, buffer, reducer));
}

bool holds_anywhere(Communicator &communicator, bool condition) {
  std::uint64_t word = condition ? 1 : 0;
  allreduce_largest(communicator, {&word, 1});
  return word != 0;
}

void allgather_bytes_on_host(const Communicator &communicator, Context context, const void *mine,
                             void *all, std::size_t bytes_each) {
  const HostLayout *hosts = communicator.hosts();
  const Group &local = hosts != nullptr ? hosts->local : *communicator.group();
  Collective collective(&communicator, context, 0);
  collective.run(algorithms::allgather({collective, local, local.rank_of(transport::rank())},
                                       bytes_at(mine, bytes_each),
                                       Blocks::adjacent(bytes_at(all, bytes_each))));
  const transport::EngineLock lock;
  forget_if_idle(context);
}

void allgather_bytes(Communicator &communicator, const void *mine, void *all,
                     std::size_t bytes_each) {
  Collective collective(communicator);
  collective.run(allgather({collective, communicator}, bytes_at(mine, bytes_each),
                           Blocks::adjacent(bytes_at(all, bytes_each))));
}

void broadcast_bytes(Communicator &communicator, void *data, std::size_t bytes, int root) {
  Collective collective(communicator);
  collective.run(broadcast({collective, communicator}, bytes_at(data, bytes), root));
}

std::vector<std::vector<int>> alltoall_lists(Communicator &communicator,
                                             const std::vector<std::vector<int>> &outgoing) {
  const auto blocks_of = [](const std::vector<std::vector<int>> &lists) {
    std::vector<Buffer> blocks;
    blocks.reserve(lists.size());
    for (const auto &list : lists)
      blocks.push_back(bytes_at(list.data(), list.size() * sizeof(int)));
    return blocks;
  };
  Collective collective(communicator);
  const Scope scope{collective, communicator};

  std::vector<std::size_t> lengths(outgoing.size());
  for (std::size_t rank = 0; rank < lengths.size(); ++rank) lengths[rank] = outgoing[rank].size();
  collective.run(
      alltoall(scope, std::nullopt, Blocks::adjacent(bytes_at(lengths.data(), sizeof lengths[0]))));

  std::vector<std::vector<int>> incoming(lengths.size());
  for (std::size_t rank = 0; rank < lengths.size(); ++rank) incoming[rank].resize(lengths[rank]);
  collective.run(alltoall(scope, Blocks(blocks_of(outgoing)), Blocks(blocks_of(incoming))));
  return incoming;
}

}  // namespace transom::comm
