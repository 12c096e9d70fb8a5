#include "rma/server.hpp"

#include <algorithm>

#include "datatype/encoding.hpp"
#include "datatype/transfer.hpp"
#include "rma/window.hpp"

namespace transom::rma {
namespace {

using datatype::Buffer;
using transport::Fragment;

/// MPI_Win_lock_all takes the locks of other hosts on first use, in any order. Two such epochs and
/// two queued writers can then wait in a circle, which letting a reader pass after this time
/// breaks.
constexpr Nanoseconds overtake_after = std::chrono::milliseconds(20);
constexpr std::size_t largest_layout = std::size_t{1} << 32;

/// The servers that have origins in a lock's queue.
class LockQueues final : public transport::Service {
 public:
  void set(Server *server, bool is_waiting) {
    const bool was_pending = !servers_.empty();
    std::erase(servers_, server);
    if (is_waiting) servers_.push_back(server);
    if (was_pending == servers_.empty()) {
      transport::set_pending_service(servers_.empty() ? nullptr : this);
    }
  }
  void serve() override {
    serving_ = servers_;
    for (Server *server : serving_) server->serve_lock_queue();
  }

 private:
  std::vector<Server *> servers_;
  std::vector<Server *> serving_;
};

LockQueues &lock_queues() {
  static auto *queues = new LockQueues;
  return *queues;
}

/// Lets a large reply be read from the window as it leaves, with no copy.
struct InPlace final : transport::SendObserver {
  void on_sent() override {}
} in_place;

[[noreturn]] void reject(const Header &header, const char *fault) {
  fail(ErrorClass::internal, "a one-sided message from rank ", header.rank, " of the window ",
       fault);
}

LockKind lock_kind_in(const Header &header) {
  return header.variant == 0 ? LockKind::shared : LockKind::exclusive;
}

}  // namespace

Server::~Server() {
  if (!waiters_.empty()) lock_queues().set(this, false);
}

void Server::reply(Verb verb, const Header &request, bool acknowledges, const Buffer &data,
                   transport::SendObserver *observer) {
  const Header header{.verb = verb,
                      .action = request.action,
                      .acknowledges = acknowledges,
                      .sequence = request.sequence,
                      .index = request.index};
  window_.address_of(request.rank).send(header, transport::Urgency::normal, data, observer);
}

void Server::receive(const Header &header, const Fragment &fragment) {
  if (header.verb == Verb::find_region) {
    const RegionAnswer answer = exposure_.describe_region_at(header.offset);
    return reply(Verb::region, header, false, {&answer, sizeof answer});
  }
  if (!behind_lock_.empty()) {
    if (const auto waiting = behind_lock_.find(header.rank); waiting != behind_lock_.end()) {
      waiting->second.push_back({header,
                                 {fragment.payload.begin(), fragment.payload.end()},
                                 fragment.offset,
                                 fragment.is_last});
      return;
    }
  }
  switch (header.verb) {
    case Verb::transfer:
      return transfer(header, fragment);
    case Verb::lock:
      return take_lock(header);
    case Verb::borrow: {
      const std::string answer = lender_.lend(header, exposure_);
      return reply(Verb::lent, header, true, {answer.data(), std::ssize(answer)});
    }
    case Verb::give_back:
      lender_.take_back(header);
      return reply(Verb::taken_back, header, true);
    case Verb::layout:
      store_layout(header, fragment);
      break;
    case Verb::unlock:
      if (!control_.lock.is_held(lock_kind_in(header))) reject(header, "unlocks no lock");
      if (control_.lock.unlock(lock_kind_in(header))) window_.wake_lock_waiters(window_.rank());
      break;
    case Verb::complete:
      ++control_.completions;
      break;
    case Verb::notify:
      // A transfer to a detached region was refused, and must not count.
      if (exposure_.holds_both_ends({header.offset, header.count})) {
        window_.count_notification(header.index);
      }
      break;
    default:
      break;
  }
  if (header.acknowledges && fragment.is_last) reply(Verb::acknowledgement, header, true);
}

void Server::take_lock(const Header &header) {
  if (header.may_overtake && lock_kind_in(header) != LockKind::shared) {
    reject(header, "wants an exclusive lock out of turn");
  }
  if (control_.lock.try_lock(lock_kind_in(header), header.rank)) {
    if (header.acknowledges) reply(Verb::acknowledgement, header, true);
    return;
  }
  behind_lock_.try_emplace(header.rank);
  waiters_.push_back({header, control_.lock.join_queue(), time_to_overtake(header)});
  lock_queues().set(this, true);
}

/// An origin waits longer each time that it passes the same waiter. Otherwise readers whose epochs
/// overlap could keep a writer out for ever.
Clock::time_point Server::time_to_overtake(const Header &lock_request) {
  if (!lock_request.may_overtake) return Clock::time_point::max();
  const FairLock::Ticket first = control_.lock.first_in_queue();
  if (std::exchange(overtaken_ticket_, first) != first) turns_behind_.clear();
  return Clock::now() + ++turns_behind_[lock_request.rank] * overtake_after;
}

void Server::resume(const Header &lock_request) {
  if (lock_request.acknowledges) reply(Verb::acknowledgement, lock_request, true);
  const auto stored = behind_lock_.extract(lock_request.rank);
  const int source = window_.address_of(lock_request.rank).peer;
  for (const Stored &message : stored.mapped()) {
    receive(message.header, {source, {}, message.payload, message.offset, message.is_last});
  }
}

void Server::serve_lock_queue() {
  FairLock &lock = control_.lock;
  while (!waiters_.empty()) {
    const Waiter first = waiters_.front();
    if (first.has_overtaken ? !lock.try_leave_queue(first.ticket)
                            : !lock.try_lock_in_turn(lock_kind_in(first.request),
                                                     first.request.rank, first.ticket)) {
      break;
    }
    waiters_.pop_front();
    window_.wake_lock_waiters(window_.rank());
    if (!first.has_overtaken) resume(first.request);
  }
  const auto now = Clock::now();
  for (Waiter &waiter : waiters_) {
    if (now >= waiter.overtakes_at && !waiter.has_overtaken && lock.try_share_out_of_turn()) {
      waiter.has_overtaken = true;
      resume(waiter.request);
    }
  }
  if (waiters_.empty()) lock_queues().set(this, false);
}

void Server::store_layout(const Header &header, const Fragment &fragment) {
  Layouts &layouts = layouts_[header.rank];
  if (header.index < 0 || header.index >= layout_slots) reject(header, "names no layout slot");
  if (layouts.arriving.size() > largest_layout) reject(header, "describes a type in over 4 GiB");
  layouts.arriving.insert(layouts.arriving.end(), fragment.payload.begin(), fragment.payload.end());
  if (fragment.is_last) {
    layouts.slots[header.index] = datatype::decode(std::exchange(layouts.arriving, {}));
  }
}

const datatype::Datatype &Server::type_in(const Header &header) {
  const datatype::Datatype *type = nullptr;
  if (!header.is_derived) {
    if (header.index == static_cast<int>(header.index)) {
      type = datatype::predefined_at(static_cast<int>(header.index));
    }
  } else if (header.index >= 0 && header.index < layout_slots) {
    type = layouts_[header.rank].slots[header.index].get();
  }
  if (type == nullptr) reject(header, "names no datatype");
  return *type;
}

void Server::transfer(const Header &header, const Fragment &fragment) {
  const datatype::Datatype &type = type_in(header);
  if (header.count <= 0 || type.size() == 0) reject(header, "has no target buffer");
  const Place place = place_of(header.offset, header.count, type);
  Region *region = exposure_.region_holding(place.touched);
  if (region == nullptr && !exposure_.holds_each_run(place.offset, header.count, type)) {
    if (!fragment.is_last) return;
    const std::string cause = window_.describe_excess(window_.rank(), place.touched);
    return reply(Verb::refusal, header, header.acknowledges,
                 {cause.data(), static_cast<std::int64_t>(cause.size())});
  }

  const Buffer target(exposure_.address_at(place.offset), header.count, type);
  const auto bytes = static_cast<std::int64_t>(fragment.payload.size());
  if (header.action != Action::compare_and_swap &&
      (fragment.offset < 0 || fragment.offset > target.bytes() - bytes)) {
    reject(header, "is longer than its target buffer");
  }
  const bool acknowledges = header.acknowledges && fragment.is_last;
  if (header.action == Action::put) {
    datatype::unpack(target, fragment.offset, fragment.payload.data(), bytes);
  } else if (header.action == Action::get) {
    const bool is_copied = target.bytes() <= largest_prompt_reply;
    reply(Verb::fetched, header, acknowledges, target, is_copied ? nullptr : &in_place);
  } else {
    accumulate(header, fragment, target, place.touched);
  }
  if (acknowledges && !Transfer::fetches(header.action)) reply(Verb::acknowledgement, header, true);

  if (fragment.is_last && region != nullptr && window_.shares_host_with(header.rank)) {
    region->note_message(place.touched, target.bytes(), header.starts_burst);
  }
}

void Server::accumulate(const Header &header, const Fragment &fragment, const Buffer &target,
                        Range touched) {
  const std::byte *data = fragment.payload.data();
  const auto bytes = static_cast<std::int64_t>(fragment.payload.size());
  const bool compares = header.action == Action::compare_and_swap;
  const auto operation = static_cast<datatype::Operation>(header.variant);
  if (compares) {
    if (!target.type->supports_compare_and_swap() || target.count != 1 ||
        bytes != 2 * target.bytes()) {
      reject(header, "is no valid compare-and-swap");
    }
  } else if (const datatype::Datatype *basic = target.type->basic();
             header.action > Action::get_accumulate ||
             header.variant >= datatype::operation_count || basic == nullptr ||
             !target.type->supports(operation) || bytes % basic->size() != 0 ||
             fragment.offset % basic->size() != 0) {
    reject(header, "is no valid accumulate");
  }

  const bool fetches = Transfer::fetches(header.action);
  const bool fetches_whole = compares || bytes == 0;
  const std::int64_t fetched = !fetches ? 0 : fetches_whole ? target.bytes() : bytes;
  if (std::ssize(fetched_) < fetched) fetched_.resize(fetched);
  {
    const Stripes::Guard atomically(control_.stripes, touched.first, touched.end);
    if (compares) {
      compare_and_swap(target.address, data, data + fetched, fetched_.data(), fetched);
    } else {
      if (fetches)
        datatype::pack(target, fetches_whole ? 0 : fragment.offset, fetched_.data(), fetched);
      if (bytes != 0) datatype::reduce_packed(operation, target, fragment.offset, data, bytes);
    }
  }
  if (!fetches) return;
  reply(Verb::fetched, header, header.acknowledges && fragment.is_last, {fetched_.data(), fetched});
  if (fetched > most_bytes_behind_lock) fetched_ = std::vector<std::byte>();
}

}  // namespace transom::rma
