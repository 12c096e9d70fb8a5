#include "rma/routes/server.hpp"

#include <algorithm>

#include "datatype/encoding.hpp"
#include "datatype/transfer.hpp"
#include "rma/accumulate.hpp"

namespace transom::rma {
namespace {

using datatype::Buffer;
using transport::Fragment;

constexpr std::size_t largest_layout = std::size_t{1} << 32;

/// The servers that have origins in a lock's queue.
class LockQueues final : public transport::Service {
 public:
  void set(Server *server, bool is_waiting) NEEDS_ENGINE_LOCK {
    const bool was_pending = !servers_.empty();
    std::erase(servers_, server);
    if (is_waiting) servers_.push_back(server);
    if (was_pending == servers_.empty()) {
      transport::set_pending_service(servers_.empty() ? nullptr : this);
    }
  }
  void serve() override NEEDS_ENGINE_LOCK {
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

}  // namespace

void Server::stop() {
  if (proxy_.has_waiters()) lock_queues().set(this, false);
}

void Server::reply(Verb verb, const Header &request, bool acknowledges, const Buffer &data,
                   transport::SendObserver *observer) {
  const Header header{.verb = verb,
                      .action = request.action,
                      .acknowledges = acknowledges,
                      .sequence = request.sequence,
                      .index = request.index};
  Destination(members_, request.rank).send(header, transport::Urgency::normal, data, observer);
}

void Server::receive(const Header &header, const Fragment &fragment) {
  switch (header.verb) {
    case Verb::find_region: {
      const RegionAnswer answer = exposure_.describe_region_at(header.offset);
      return reply(Verb::region, header, false, {&answer, sizeof answer});
    }
    case Verb::find_key:
      if (header.atomicity() == Atomicity::stripes) keys_.end_adapter_atomics();
      return keys_.hand_out(header.rank, header.offset);
    case Verb::key_returned:
      return keys_.take_back(header.rank, header.count);
    case Verb::probe_lock:
      return pass_on_probe(header, fragment);
    default:
      return apply_in_turn(header, fragment);
  }
}

void Server::apply_in_turn(const Header &header, const Fragment &fragment) {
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
    case Verb::layout:
      store_layout(header, fragment);
      break;
    case Verb::unlock:
      if (!proxy_.release(header.lock_kind())) reject(header, "unlocks no lock");
      break;
    case Verb::complete:
      ++members_.own_control().completions;
      break;
    case Verb::notify:
      count_notification(header);
      break;
    default:
      break;
  }
  if (header.acknowledges && fragment.is_last) reply(Verb::acknowledgement, header, true);
}

void Server::take_lock(const Header &header) {
  if (proxy_.request({header.rank, header.lock_kind()})) return confirm_lock(header);
  behind_lock_[header.rank].push_back({header, {}, 0, true});
  lock_queues().set(this, true);
}

void Server::confirm_lock(const Header &header) {
  // The origin must hear of a stale key before it may use the lock.
  keys_.revoke_stale();
  reply(Verb::acknowledgement, header, true);
}

void Server::serve_lock_queue() {
  while (const std::optional<int> origin = proxy_.serve()) {
    const std::vector<Stored> stored = std::move(behind_lock_.extract(*origin).mapped());
    confirm_lock(stored.front().header);
    for (const Stored &message : std::span(stored).subspan(1)) {
      apply_in_turn(
          message.header,
          {members_.peer_of(*origin), {}, message.payload, message.offset, message.is_last});
    }
  }
  if (!proxy_.has_waiters()) lock_queues().set(this, false);
}

void Server::pass_on_probe(const Header &header, const Fragment &fragment) {
  for (const LockWaiter &waiter : proxy_.list_waiters()) {
    if (waiter.rank == header.rank || !conflict(waiter.kind, header.lock_kind())) continue;
    Destination(members_, waiter.rank)
        .send({.verb = Verb::probe_waiter, .offset = header.offset, .count = header.count},
              transport::Urgency::urgent, {fragment.payload.data(), std::ssize(fragment.payload)});
  }
}

void Server::count_notification(const Header &header) {
  if (header.index < 0 || header.index >= std::ssize(notifications_))
    reject(header, "names no notification counter");
  // A transfer to a detached region was refused, and must not count.
  if (exposure_.holds_both_ends({header.offset, header.count}))
    ++notifications_[header.index].value;
}

void Server::store_layout(const Header &header, const Fragment &fragment) {
  KnownTypes &known = types_[header.rank];
  if (header.index < 0 || header.index >= layout_slots) reject(header, "names no layout slot");
  if (known.arriving.size() > largest_layout) reject(header, "describes a type in over 4 GiB");
  known.arriving.insert(known.arriving.end(), fragment.payload.begin(), fragment.payload.end());
  if (fragment.is_last) {
    known.slots[header.index] = datatype::decode(std::exchange(known.arriving, {}));
  }
}

const datatype::Datatype &Server::type_in(const Header &header) {
  const datatype::Datatype *type = nullptr;
  if (!header.is_derived) {
    type = datatype::predefined_at(header.index);
  } else if (header.index >= 0 && header.index < layout_slots) {
    type = types_[header.rank].slots[header.index].get();
  }
  if (type == nullptr) reject(header, "names no datatype");
  return *type;
}

/// That walks the whole type, so it is done once for all fragments of a message.
bool Server::do_regions_cover(const Header &header, const Fragment &fragment,
                              const datatype::Datatype &type) {
  Coverage coverage{header.offset, header.count, type.serial(), false};
  const auto known = coverage_.extract(header.rank);
  if (known && known.mapped().offset == coverage.offset && known.mapped().count == coverage.count &&
      known.mapped().type_serial == coverage.type_serial) {
    coverage = known.mapped();
  } else {
    coverage.is_whole = exposure_.holds_each_run(header.offset, header.count, type);
  }
  if (!fragment.is_last) coverage_.emplace(header.rank, coverage);
  return coverage.is_whole;
}

void Server::transfer(const Header &header, const Fragment &fragment) {
  const datatype::Datatype &type = type_in(header);
  if (header.count <= 0 || type.size() == 0) reject(header, "has no target buffer");
  const Place place = place_of(header.offset, header.count, type);
  Region *region = exposure_.region_holding(place.touched);
  if (region == nullptr && !do_regions_cover(header, fragment, type)) {
    if (!fragment.is_last) return;
    const std::string cause = members_.describe_excess(members_.rank, place.touched);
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

  if (fragment.is_last && region != nullptr && members_.index_of(header.rank) >= 0) {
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
  apply<Layouts::any>({.target = target,
                       .touched = touched,
                       .operation = operation,
                       .operand = {data, compares ? fetched : bytes},
                       .result = {fetched_.data(), fetched},
                       .fetched_bytes = fetched,
                       .compare = compares ? data + fetched : nullptr,
                       .offset = fetches_whole ? 0 : fragment.offset},
                      members_.own_control().stripes);
  if (!fetches) return;
  reply(Verb::fetched, header, header.acknowledges && fragment.is_last, {fetched_.data(), fetched});
  if (fetched > most_bytes_behind_lock) fetched_ = std::vector<std::byte>();
}

}  // namespace transom::rma
