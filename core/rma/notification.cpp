// Counters that tell a target of the transfers that have reached it.
#include "comm/basic_collectives.hpp"
#include "rma/agreement.hpp"
#include "rma/window.hpp"

namespace transom::rma {
namespace {

constexpr int most_notification_counters = 1 << 20;

[[noreturn]] void fail_index(std::int64_t index, int rank, int count) {
  fail(ErrorClass::argument, "notification index ", index, " is out of range: rank ", rank, " has ",
       count, " counter(s), as set by MPIX_Win_set_num_notify");
}

}  // namespace

void Window::set_notification_count(int count) {
  struct Card {
    std::int64_t count;
    std::uint64_t offset;
  };
  if (!communicator_) communicator_ = std::make_unique<comm::Communicator>(group_, context_);

  std::optional<Error> fault;
  memory::SharedBlock block;
  attempt(fault, [&] {
    // Notifications on their way must not land in the new counters.
    finish_all_messages(Completion::remote);
    if (count < 0 || count > most_notification_counters) {
      fail(ErrorClass::argument, "the number of counters is ", count, ", but must be from 0 to ",
           most_notification_counters);
    }
    block = memory::SharedBlock(count * sizeof(NotificationCounter));
  });
  const Card own{fault ? 0 : count, block.offset()};
  std::vector<Card> cards(size_);
  comm::allgather_bytes(*communicator_, &own, cards.data(), sizeof own);

  std::vector<std::shared_ptr<std::byte>> views;
  attempt(fault, [&] {
    for (const int rank : neighbours_) {
      views.push_back(
          transport::file_of(targets_[rank].peer)
              .view(cards[rank].offset, cards[rank].count * sizeof(NotificationCounter)));
    }
  });
  agree(*communicator_, fault);
  {
    const transport::EngineLock lock;
    for (int rank = 0; rank < size_; ++rank) {
      targets_[rank].notification_count = static_cast<int>(cards[rank].count);
    }
    for (std::size_t index = 0; index < views.size(); ++index) {
      targets_[neighbours_[index]].notifications =
          reinterpret_cast<NotificationCounter *>(views[index].get());
    }
  }
  notification_block_ = std::move(block);
  notification_views_ = std::move(views);
  barrier();
}

int Window::notification_count(int rank) { return checked_target(rank).notification_count; }

RequestPtr Window::issue_and_notify(const Transfer &transfer, int index, bool wants_request) {
  const int rank = transfer.rank;
  if (rank == no_process) return nullptr;
  Target &target = checked_target(rank);
  if (epoch_ < Epoch::lock_all && !target.is_locked()) {
    fail(ErrorClass::rma_sync, "a notified transfer needs a lock on rank ", rank, " of ",
         description(), ": ", describe_epoch());
  }
  if (index < 0 || index >= target.notification_count) {
    fail_index(index, rank, target.notification_count);
  }
  RequestPtr request = issue(transfer, wants_request);
  if (target.control == nullptr || target.is_messaging.load(std::memory_order_acquire)) {
    const Range touched = flavour_ != Flavour::dynamic || transfer.is_empty()
                              ? Range{}
                              : place_of(transfer, target.unit).touched;
    send_after_reads(rank, [&](Link &link) { link.send_notify(index, touched); });
  } else {
    ++target.notifications[index].value;
    transport::wake(target.peer);
    finish_mapped(Completion::local);
  }
  return request;
}

NotificationCounter &Window::own_notification(std::int64_t index) {
  const Target &own = targets_[rank_];
  if (index < 0 || index >= own.notification_count)
    fail_index(index, rank_, own.notification_count);
  return own.notifications[index];
}

void Window::count_notification(std::int64_t index) { ++own_notification(index).value; }

std::int64_t Window::notification_value(int index, bool resets) {
  std::atomic<std::int64_t> &value = own_notification(index).value;
  transport::poll();
  return resets ? value.exchange(0) : value.load();
}

std::int64_t Window::wait_for_notifications(int index, std::int64_t threshold) {
  const std::atomic<std::int64_t> &value = own_notification(index).value;
  std::int64_t seen = 0;
  transport::wait_until([&] { return (seen = value.load()) >= threshold; },
                        [&] {
                          return text("on ", description(), ", for notification counter ", index,
                                      " to go from ", seen, " to ", threshold);
                        });
  return seen;
}

}  // namespace transom::rma
