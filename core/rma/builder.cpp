#include "rma/builder.hpp"

#include <algorithm>
#include <array>

#include "comm/basic_collectives.hpp"
#include "comm/host_layout.hpp"
#include "memory/spare_segments.hpp"
#include "rma/agreement.hpp"
#include "transport/rdma.hpp"

namespace transom::rma {

using memory::SharedMemory;

namespace {

/// Adapter atomics need a connection to every rank, and an adapter has only so many.
constexpr int most_ranks_for_adapter_atomics = 1024;

/// An accumulate that found no connection later could not fall back to a message, since the
/// target's processor would race with the adapters of the other origins.
bool connect_to_all(const Members &members) {
  namespace rdma = transport::rdma;
  {
    const transport::EngineLock lock;
    for (int rank = 0; rank < members.size; ++rank) rdma::connect(members.peer_of(rank));
  }
  for (int rank = 0; rank < members.size; transport::poll()) {
    const transport::EngineLock lock;
    while (rank < members.size && rdma::is_connected(members.peer_of(rank))) ++rank;
    if (rank < members.size && rdma::has_failed_to_connect(members.peer_of(rank))) return false;
  }
  return true;
}

}  // namespace

/// What all ranks learn of each other: for each field, the largest value that any rank has.
struct Builder::Summary {
  Spread size;
  Spread unit;
  Spread flavour;
  std::uint64_t id = 0;
  std::uint64_t alignment = 0;
  std::uint64_t has_failed = 0;
  std::uint64_t must_be_contiguous = 0;
  std::uint64_t lacks_atomics_hint = 0;
  std::uint64_t is_marked = 0;
};

/// What a rank tells the others of its host.
struct Builder::Card {
  Summary summary;
  std::uint64_t control_offset = 0;
  std::uint64_t permanent_offset = 0;

  Shape shape() const { return {summary.size.largest(), summary.unit.largest()}; }
};

Builder::Builder(comm::Communicator &communicator, WindowSpec spec)
    : communicator_(communicator), spec_(std::move(spec)) {
  members->group = communicator.group();
  members->rank = communicator.rank();
  members->size = communicator.size();
  members->flavour = spec_.flavour;
  members->base = spec_.base;
  find_neighbours();

  Summary summary;
  std::vector<Card> cards = exchange(prepare(), summary);
  if (!summary.flavour.is_uniform()) {
    Flavour first = spec_.flavour;
    comm::broadcast_bytes(communicator, &first, sizeof first, 0);
    if (!spec_.fault && first != spec_.flavour)
      spec_.fault.emplace(ErrorClass::not_same, "rank 0 is making another flavour of window");
  }
  if (summary.has_failed != 0 || !summary.flavour.is_uniform()) agree(communicator, spec_.fault);

  members->id = summary.id;
  wants_adapter_atomics_ = summary.lacks_atomics_hint == 0 && !members->are_all_neighbours();
  is_marked_anywhere_ = summary.is_marked != 0;
  learn_shapes(cards, summary);
  if (spec_.flavour == Flavour::shared) share_one_segment(cards, summary);
  attempt(spec_.fault, [&] { map_neighbours(cards); });
}

void Builder::find_neighbours() {
  const comm::Group &group = *members->group;
  const comm::Group own(transport::rank(), 1);
  const comm::HostLayout *hosts = communicator_.hosts();
  // With no layout, the ranks are all on one host or each on its own.
  const bool is_one_host =
      transport::host_of(group.job_rank(0)) == transport::host_of(group.job_rank(group.size() - 1));
  const comm::Group &local = hosts != nullptr ? hosts->local : is_one_host ? group : own;
  members->neighbours.reserve(local.size());
  for (int index = 0; index < local.size(); ++index) {
    const int peer = local.job_rank(index);
    members->neighbours.push_back({group.rank_of(peer), peer});
  }
  members->own_index = members->index_of(members->rank);
}

Builder::Card Builder::prepare() {
  Card card;
  attempt(spec_.fault, [&] {
    if (spec_.flavour == Flavour::shared && !members->are_all_neighbours()) {
      fail(ErrorClass::rma_shared,
           "the communicator spans several hosts; split it with MPI_COMM_TYPE_SHARED first");
    }
    make_control();
    card.control_offset = memory->control_block.offset();
    if (spec_.flavour == Flavour::allocated && spec_.size != 0) allocate_segment();
    if (spec_.flavour != Flavour::shared)
      card.permanent_offset = expose(spec_.size, spec_.may_adopt);
  });
  card.summary = {.size = Spread(spec_.size),
                  .unit = Spread(spec_.unit),
                  .flavour = Spread(static_cast<int>(spec_.flavour)),
                  .id = members->rank == 0 ? comm::new_context() : 0,
                  .alignment = spec_.alignment,
                  .has_failed = spec_.fault.has_value(),
                  .must_be_contiguous = !spec_.may_be_scattered,
                  .lacks_atomics_hint = !spec_.wants_adapter_atomics,
                  .is_marked = spec_.is_marked};
  return card;
}

void Builder::make_control() {
  const std::size_t bytes = Control::size_for(members->neighbours.size());
  Control *&control = members->neighbours[members->own_index].control;
  try {
    memory->control_block = memory::SharedBlock(bytes);
    control = memory->control_block.as<Control>();
  } catch (const Error &) {
    if (spec_.flavour == Flavour::shared) throw;
    lacks_shared_control_ = true;
    memory->private_control = Mapping::anonymous(bytes);
    control = reinterpret_cast<Control *>(memory->private_control.data());
  }
  control->neighbour_count = static_cast<int>(members->neighbours.size());
}

void Builder::allocate_segment() {
  try {
    memory->segment = memory::spare_segments::take(spec_.size, spec_.alignment);
    members->base = memory->segment.data();
  } catch (const Error &) {
    // As under `ulimit -f`. Messages reach private memory as well.
    memory->private_segment = Mapping::anonymous(spec_.size, spec_.alignment);
    members->base = memory->private_segment.data();
  }
}

/// Returns where the memory lies in the host's file, if it does.
std::uint64_t Builder::expose(std::int64_t size, bool may_adopt) {
  const transport::EngineLock lock;
  exposure.reset(new Exposure(members->base, may_adopt && members->neighbours.size() > 1));
  if (spec_.flavour == Flavour::dynamic) return 0;
  return exposure->expose(size, members->own_control().record).permanent_offset();
}

/// Returns the cards of the neighbours.
std::vector<Builder::Card> Builder::exchange(const Card &own, Summary &summary) {
  std::vector<Card> cards(members->neighbours.size(), own);
  summary = own.summary;
  if (members->are_all_neighbours()) {
    comm::allgather_bytes(communicator_, &own, cards.data(), sizeof own);
    for (const Card &card : cards) keep_larger(summary, card.summary);
    return cards;
  }
  find_largest(communicator_, summary);
  if (cards.size() > 1) {
    comm::allgather_bytes_on_host(communicator_, comm::derive_context(summary.id, {}), &own,
                                  cards.data(), sizeof own);
  }
  return cards;
}

void Builder::learn_shapes(const std::vector<Card> &cards, const Summary &summary) {
  const Shape own{spec_.size, spec_.unit};
  if (summary.size.is_uniform() && summary.unit.is_uniform()) {
    members->shapes = PerRank(own);
    return;
  }
  std::vector<Shape> shapes(members->size);
  if (members->are_all_neighbours()) {
    std::ranges::transform(cards, shapes.begin(), &Card::shape);
  } else {
    comm::allgather_bytes(communicator_, &own, shapes.data(), sizeof own);
  }
  members->shapes = PerRank(std::move(shapes));
}

/// Rank 0 allocates the memory of all ranks, and the others map it.
void Builder::share_one_segment(std::vector<Card> &cards, const Summary &summary) {
  const int rank = members->rank;
  const bool is_contiguous = summary.must_be_contiguous != 0;
  const std::uint64_t spacing = is_contiguous ? 1 : std::max(summary.alignment, page_size());
  std::uint64_t total = 0;
  for (Card &card : cards) {
    card.permanent_offset = total;
    // Saturates, so that an absurd total is refused and does not wrap around.
    total = std::min<std::uint64_t>(total + round_up(card.shape().size, spacing), INT64_MAX / 2);
  }

  if (rank == 0 && total != 0) {
    attempt(spec_.fault,
            [&] { memory->segment = memory::spare_segments::take(total, summary.alignment); });
  }
  std::uint64_t offset = memory->segment.offset();
  comm::broadcast_bytes(communicator_, &offset, sizeof offset, 0);
  // An empty part has an address only as a place between contiguous neighbours.
  const auto has_address = [&](const Card &card) {
    return offset != 0 && (card.shape().size != 0 || is_contiguous);
  };
  attempt(spec_.fault, [&] {
    if (rank != 0 && offset != 0) {
      memory->segment = SharedMemory::alias(transport::file_of(members->peer_of(0)), offset, total,
                                            summary.alignment);
    }
    if (has_address(cards[rank]))
      members->base = memory->segment.data() + cards[rank].permanent_offset;
    expose(offset != 0 ? spec_.size : 0, false);
  });
  for (Card &card : cards)
    card.permanent_offset = has_address(card) ? card.permanent_offset + offset : 0;
  // After a fault the window is still put together, until finish() reports it.
  if (!exposure) expose(0, false);
}

void Builder::map_neighbours(const std::vector<Card> &cards) {
  for (std::size_t index = 0; index < cards.size(); ++index) {
    Neighbour &neighbour = members->neighbours[index];
    neighbour.permanent_offset = cards[index].permanent_offset;
    if (neighbour.rank == members->rank || cards[index].control_offset == 0) continue;
    try {
      neighbour.control_view =
          transport::file_of(neighbour.peer)
              .view(cards[index].control_offset, Control::size_for(cards.size()));
    } catch (const Error &) {
      if (spec_.flavour == Flavour::shared) throw;
      lacks_shared_control_ = true;
      return;
    }
    neighbour.control = reinterpret_cast<Control *>(neighbour.control_view.get());
  }
}

bool Builder::has_adapter_atomics() const {
  if (members->size > most_ranks_for_adapter_atomics) return false;
  // The processes of other jobs are reached by messages only.
  for (int rank = 0; rank < members->size; ++rank) {
    if (members->peer_of(rank) >= transport::size()) return false;
  }
  int distant = 0;
  while (members->index_of(distant) >= 0) ++distant;
  const transport::EngineLock lock;
  return transport::rdma::offers_atomics(members->peer_of(distant));
}

Atomicity Builder::finish() {
  bool has_atomics = false;
  if (wants_adapter_atomics_) attempt(spec_.fault, [&] { has_atomics = has_adapter_atomics(); });
  struct {
    std::uint64_t has_failed;
    std::uint64_t lacks_shared_control;
    std::uint64_t lacks_atomics;
  } verdict{spec_.fault.has_value(), lacks_shared_control_, !has_atomics};
  // This also keeps every rank from using the window before all have it ready.
  find_largest(communicator_, verdict);
  if (verdict.has_failed != 0) agree(communicator_, spec_.fault);
  // Only now has every rank opened its adapter.
  if (verdict.lacks_atomics == 0) {
    verdict.lacks_atomics = connect_to_all(*members) ? 0 : 1;
    find_largest(communicator_, verdict);
  }

  is_each_alone_ = verdict.lacks_shared_control != 0;
  if (is_each_alone_) {
    members->neighbours = {Neighbour(members->neighbours[members->own_index])};
    members->own_index = 0;
    agree(communicator_, {});
  }
  return verdict.lacks_atomics != 0 ? Atomicity::stripes : Atomicity::adapter;
}

std::unique_ptr<comm::SharedBarrier> Builder::make_barrier() const {
  std::vector<int> local;
  local.reserve(members->neighbours.size());
  for (const Neighbour &neighbour : members->neighbours) local.push_back(neighbour.peer);
  const comm::Group only_leader(local.front(), 1);
  const comm::HostLayout *hosts = is_each_alone_ ? nullptr : communicator_.hosts();
  const comm::Group &leaders = members->are_all_neighbours() ? only_leader
                               : hosts != nullptr            ? hosts->leaders
                                                             : *members->group;
  return std::make_unique<comm::SharedBarrier>(members->neighbours.front().control->barrier,
                                               std::move(local), leaders,
                                               comm::derive_context(members->id, std::array{1}));
}

}  // namespace transom::rma
