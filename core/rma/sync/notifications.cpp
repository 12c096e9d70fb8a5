#include "rma/sync/notifications.hpp"

#include <algorithm>

#include "rma/agreement.hpp"
#include "rma/routes/route.hpp"

namespace transom::rma {
namespace {

constexpr int most_counters = 1 << 20;

}  // namespace

void Notifications::set_count(int count) {
  if (!communicator_)
    communicator_ = std::make_unique<comm::Communicator>(members_.group, members_.id);

  std::optional<Error> fault;
  memory::SharedBlock block;
  attempt(fault, [&] {
    // Notifications on their way must not land in the new counters.
    outstanding_.flush_all(Completion::remote);
    if (count < 0 || count > most_counters) {
      fail(ErrorClass::argument, "the number of counters is ", count, ", but must be from 0 to ",
           most_counters);
    }
    block = memory::SharedBlock(count * sizeof(NotificationCounter));
  });
  struct {
    Spread count;
    std::uint64_t has_failed;
  } summary{Spread(count), fault.has_value()};
  find_largest(*communicator_, summary);
  if (summary.has_failed != 0) agree(*communicator_, fault);

  PerRank<int> counts(count);
  if (!summary.count.is_uniform()) {
    std::vector<int> each(members_.size);
    comm::allgather_bytes(*communicator_, &count, each.data(), sizeof count);
    counts = PerRank(std::move(each));
  }
  const std::uint64_t own_offset = block.offset();
  std::vector<std::uint64_t> offsets(members_.neighbours.size(), own_offset);
  if (offsets.size() > 1) {
    comm::allgather_bytes_on_host(*communicator_, comm::derive_context(members_.id, {}),
                                  &own_offset, offsets.data(), sizeof own_offset);
  }
  std::vector<std::shared_ptr<std::byte>> views;
  for (const Neighbour &neighbour : members_.neighbours) {
    const std::size_t bytes = std::max(counts[neighbour.rank], 1) * sizeof(NotificationCounter);
    views.push_back(transport::file_of(neighbour.peer).try_view(offsets[views.size()], bytes));
  }
  {
    const transport::EngineLock lock;
    own_ = {block.as<NotificationCounter>(), static_cast<std::size_t>(count)};
  }
  counts_ = std::move(counts);
  block_ = std::move(block);
  views_ = std::move(views);
  active_.barrier();
}

int Notifications::count_at(int rank) const {
  members_.check_rank(rank);
  return counts_[rank];
}

void Notifications::check_index(int rank, int index) const {
  if (index >= 0 && index < counts_[rank]) return;
  fail(ErrorClass::argument, "notification index ", index, " is out of range: rank ", rank, " has ",
       counts_[rank], " counter(s), as set by MPIX_Win_set_num_notify");
}

void Notifications::notify(Target &target, const Transfer &transfer, int index) {
  Signal signal{Signal::Kind::notify, index};
  if (members_.flavour == Flavour::dynamic && !transfer.is_empty())
    signal.touched = place_of(transfer, target.unit).touched;
  if (target.control != nullptr)
    signal.mapped_counters = reinterpret_cast<NotificationCounter *>(views_[target.index].get());
  target.route->signal(target, signal);
}

std::atomic<std::int64_t> &Notifications::own_counter(int index) {
  check_index(members_.rank, index);
  return own_[index].value;
}

std::int64_t Notifications::value(int index, bool resets) {
  std::atomic<std::int64_t> &counter = own_counter(index);
  transport::poll();
  return resets ? counter.exchange(0) : counter.load();
}

std::int64_t Notifications::wait(int index, std::int64_t threshold) {
  const std::atomic<std::int64_t> &counter = own_counter(index);
  std::int64_t seen = 0;
  transport::wait_until([&] { return (seen = counter.load()) >= threshold; },
                        [&] {
                          return text("on ", members_.description(), ", for notification counter ",
                                      index, " to go from ", seen, " to ", threshold);
                        });
  return seen;
}

}  // namespace transom::rma
