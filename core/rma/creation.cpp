// The making and the end of a window.
#include <algorithm>
#include <unordered_set>

#include "base/counters.hpp"
#include "comm/basic_collectives.hpp"
#include "rma/agreement.hpp"
#include "rma/registry.hpp"
#include "rma/window.hpp"

namespace transom::rma {

using memory::SharedMemory;

/// What each rank tells the others.
struct Window::Card {
  std::int64_t size = 0;
  std::int64_t unit = 1;
  std::uint64_t control_offset = 0;
  std::uint64_t permanent_offset = 0;
  comm::Context context = 0;
  std::uint64_t alignment = 1;
  std::uint32_t window_id = 0;
  std::uint8_t flavour = 0;
  bool may_be_scattered = false;
  bool has_failed = false;
};

Window::Window(comm::Communicator &communicator, WindowSpec spec)
    : size_(communicator.size()),
      rank_(communicator.rank()),
      flavour_(spec.flavour),
      base_(spec.base),
      group_(communicator.group()) {
  try {
    std::vector<Card> cards(size_);
    Card own = prepare(spec);
    comm::allgather_bytes(communicator, &own, cards.data(), sizeof own);

    const bool is_sound = std::all_of(cards.begin(), cards.end(), [&](const Card &card) {
      return !card.has_failed && card.flavour == own.flavour;
    });
    if (is_sound) {
      if (flavour_ == Flavour::shared) share_one_segment(communicator, cards, spec.fault);
      attempt(spec.fault, [&] { connect(cards); });
    } else if (!spec.fault && cards[0].flavour != own.flavour) {
      spec.fault.emplace(ErrorClass::not_same, "rank 0 is making another flavour of window");
    }
    // This also keeps every rank from using the window before all have it ready.
    agree(communicator, spec.fault);
    counters::windows.add();
  } catch (...) {
    release();
    throw;
  }
}

Window::Card Window::prepare(WindowSpec &spec) {
  Card card{.size = spec.size,
            .unit = spec.unit,
            .context = comm::new_context(),
            .alignment = spec.alignment,
            .flavour = static_cast<std::uint8_t>(flavour_),
            .may_be_scattered = spec.may_be_scattered};
  attempt(spec.fault, [&] {
    targets_ = std::make_unique<Target[]>(size_);
    std::unordered_set<int> hosts;
    const int own_host = transport::host_of(transport::rank());
    for (int rank = 0, previous = -1; rank < size_; ++rank) {
      targets_[rank].peer = group_->job_rank(rank);
      const int host = transport::host_of(targets_[rank].peer);
      if (host == own_host) neighbours_.push_back(rank);
      if (host != previous && hosts.insert(host).second) host_leaders_.push_back(rank);
      previous = host;
    }
    if (flavour_ == Flavour::shared && host_leaders_.size() > 1) {
      fail(ErrorClass::rma_shared, "the communicator spans ", host_leaders_.size(),
           " hosts; split it with MPI_COMM_TYPE_SHARED first");
    }
    memory_->control_block = memory::SharedBlock(Control::size_for(size_));
    control_ = memory_->control_block.as<Control>();
    card.control_offset = memory_->control_block.offset();
    if (flavour_ == Flavour::allocated && spec.size != 0) {
      memory_->segment = SharedMemory::allocate(spec.size, spec.alignment);
      base_ = memory_->segment.data();
    }

    const transport::EngineLock lock;
    card.window_id = id_.emplace(registry::add(*this));
    if (flavour_ != Flavour::shared) card.permanent_offset = expose(spec.size, spec.may_adopt);
  });
  card.has_failed = spec.fault.has_value();
  return card;
}

/// Needs the engine lock. Returns where the memory lies in the host's file, if it does.
std::uint64_t Window::expose(std::int64_t size, bool may_adopt) {
  exposure_.emplace(base_, may_adopt && neighbours_.size() > 1);
  server_.emplace(*this, *control_, *exposure_);
  if (flavour_ == Flavour::dynamic) return 0;
  return exposure_->expose(size, control_->record).permanent_offset();
}

/// Rank 0 allocates the memory of all ranks, and the others map it.
void Window::share_one_segment(comm::Communicator &communicator, std::vector<Card> &cards,
                               std::optional<Error> &fault) {
  std::uint64_t alignment = 1;
  bool may_be_scattered = true;
  for (const Card &card : cards) {
    alignment = std::max(alignment, card.alignment);
    may_be_scattered = may_be_scattered && card.may_be_scattered;
  }
  const std::uint64_t spacing = may_be_scattered ? std::max(alignment, page_size()) : 1;
  std::uint64_t total = 0;
  for (Card &card : cards) {
    card.permanent_offset = total;
    // Saturates, so that an absurd total is refused and does not wrap around.
    total = std::min<std::uint64_t>(total + round_up(card.size, spacing), INT64_MAX / 2);
  }

  if (rank_ == 0 && total != 0) {
    attempt(fault, [&] { memory_->segment = SharedMemory::allocate(total, alignment); });
  }
  std::uint64_t offset = memory_->segment.offset();
  comm::broadcast_bytes(communicator, &offset, sizeof offset, 0);
  // An empty part has an address only as a place between contiguous neighbours.
  const auto has_address = [&](const Card &card) {
    return offset != 0 && (card.size != 0 || !may_be_scattered);
  };
  attempt(fault, [&] {
    if (rank_ != 0 && offset != 0)
      memory_->segment =
          SharedMemory::alias(transport::file_of(targets_[0].peer), offset, total, alignment);
    if (has_address(cards[rank_])) base_ = memory_->segment.data() + cards[rank_].permanent_offset;
    const transport::EngineLock lock;
    expose(offset != 0 ? cards[rank_].size : 0, false);
  });
  for (Card &card : cards)
    card.permanent_offset = has_address(card) ? card.permanent_offset + offset : 0;
}

void Window::connect(const std::vector<Card> &cards) {
  context_ = cards[0].context;
  for (int rank = 0; rank < size_; ++rank) {
    Target &target = targets_[rank];
    target.size = cards[rank].size;
    target.unit = cards[rank].unit;
    target.window_id = cards[rank].window_id;
    target.permanent_offset = cards[rank].permanent_offset;
  }
  for (const int rank : neighbours_) {
    Target &target = targets_[rank];
    if (rank != rank_) {
      target.control_view = transport::file_of(targets_[rank].peer)
                                .view(cards[rank].control_offset, Control::size_for(size_));
    }
    target.control =
        rank == rank_ ? control_ : reinterpret_cast<Control *>(target.control_view.get());
  }
}

void Window::require_no_epoch() {
  require_no_access_epoch("be freed");
  if (is_exposed_) {
    fail(ErrorClass::rma_sync, description(),
         " cannot be freed between MPI_Win_post and MPI_Win_wait");
  }
}

void Window::close() {
  if (std::exchange(is_closed_, true)) return;
  lease_borrowed_memory();
  finish_all_messages_then([&] {
    barrier();
    if (neighbours_.front() == rank_) {
      memory_->expected_departures = static_cast<std::uint32_t>(neighbours_.size() - 1);
    } else {
      ++targets_[neighbours_.front()].control->departures;
    }
  });
}

void Window::lease_borrowed_memory() {
  if (memory_.use_count() == 1) return;
  if (flavour_ == Flavour::shared && rank_ != 0) memory_->lease(targets_[0].control_view);
  for (const auto &[rank, alias] : memory_->aliases) memory_->lease(targets_[rank].control_view);
}

void Window::abandon() {
  // Another rank may be waiting for one of this rank's locks.
  std::optional<Error> ignored;
  if (epoch_ >= Epoch::lock_all) attempt(ignored, [&] { unlock_all(); });
  while (holds_any_lock()) {
    ignored.reset();
    attempt(ignored, [&] { unlock(last_locked_); });
  }
  attempt(ignored, [&] { finish_all_messages(Completion::remote); });
}

Window::~Window() { release(); }

void Window::release() {
  {
    const transport::EngineLock lock;
    if (id_) registry::remove(*id_);
    server_.reset();
    exposure_.reset();
  }
  memory::return_unused_pages();
}

}  // namespace transom::rma
