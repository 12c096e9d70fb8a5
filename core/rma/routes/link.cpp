#include "rma/routes/link.hpp"

#include <utility>

#include "datatype/encoding.hpp"
#include "datatype/transfer.hpp"
#include "rma/accumulate.hpp"
#include "rma/routes/deadlock.hpp"

namespace transom::rma {

using datatype::Buffer;
using transport::Urgency;

Link::Link(std::shared_ptr<const Members> members, int rank)
    : members_(std::move(members)),
      destination_(*members_, rank),
      rank_(rank),
      is_on_this_host_(transport::is_on_this_host(destination_.peer())) {}

bool Link::issue(Header header, Urgency urgency, const Buffer &data, SendObserver *observer,
                 int granule) {
  // The first message of a burst asks for an acknowledgement in advance, so that one operation and
  // a flush take one message each way. A short one between hosts shares a packet with the flush.
  header.starts_burst = is_settled();
  if (header.starts_burst && (is_on_this_host_ || data.bytes() > transport::undivided_bytes))
    header.acknowledges = true;
  header.sequence = issued_ + 1;
  const bool is_read = destination_.send(header, urgency, data, observer, granule);
  issued_ = header.sequence;
  if (header.acknowledges) promised_ = issued_;
  unacknowledged_bytes_ += data.bytes();
  return is_read;
}

void Link::describe_type(const datatype::Datatype &type, Header &header) {
  if (type.is_predefined()) {
    header.index = datatype::predefined_index(type);
    return;
  }
  header.is_derived = true;
  header.index = static_cast<int>(type.serial() % layout_slots);
  layouts_.resize(layout_slots);
  if (layouts_[header.index] == type.serial() + 1) return;
  const std::vector<std::byte> layout = datatype::encode(type);
  issue({.verb = Verb::layout, .index = header.index}, Urgency::deferred,
        {layout.data(), static_cast<std::int64_t>(layout.size())});
  layouts_[header.index] = type.serial() + 1;
}

void Link::expect(const Transfer &transfer, std::int64_t bytes, RequestPtr request) {
  const datatype::Datatype &type = *transfer.result.type;
  fetches_.push_back({transfer.result, type.is_predefined() ? nullptr : type.shared_from_this(),
                      bytes, 0, std::move(request)});
  ++fetches_started_;
  unacknowledged_bytes_ += bytes;
  if (bytes > largest_prompt_reply) last_large_fetch_ = fetches_started_;
}

RequestPtr Link::send_transfer(const Transfer &transfer, std::int64_t offset, bool wants_request) {
  Header header{.verb = Verb::transfer,
                .action = transfer.action,
                .variant = static_cast<std::uint8_t>(transfer.operation),
                .acknowledges = transfer.fetches(),
                .offset = offset,
                .count = transfer.target_count};
  describe_type(*transfer.target_type, header);
  const auto new_request = [&] { return wants_request ? new_request_for(rank_) : nullptr; };

  Buffer data = transfer.origin;
  std::array<std::byte, 2 * largest_comparable> operands{};
  if (transfer.action == Action::compare_and_swap) {
    const std::int64_t size = data.bytes();
    std::memcpy(operands.data(), data.address, size);
    std::memcpy(&operands[size], transfer.compare, size);
    data = {operands.data(), 2 * size};
  }

  RequestPtr request;
  if (transfer.fetches()) {
    // The target answers data with as many bytes, and no data with its whole buffer. So an origin
    // that is shorter than the target buffer takes one message of each kind.
    const std::int64_t sent = transfer.origin.bytes();
    if (sent != 0 && sent < transfer.target_bytes()) {
      expect(transfer, transfer.target_bytes(), nullptr);
      issue(header, Urgency::deferred);
    }
    request = new_request();
    expect(transfer, sent != 0 ? sent : transfer.target_bytes(), request);
  }

  const bool is_copied = data.bytes() <= transport::undivided_bytes;
  const bool is_reduced = !is_copied && transfer.action != Action::put;
  const int granule = is_reduced ? static_cast<int>(transfer.target_type->basic()->size()) : 1;
  if (!issue(header, Urgency::deferred, data, is_copied ? nullptr : this, granule)) {
    ++sends_started_;
    if (!transfer.fetches()) request = new_request();
    sends_.push_back(transfer.fetches() ? nullptr : request);
  }
  return request;
}

void Link::send_lock(LockKind kind) {
  issue({.verb = Verb::lock, .variant = static_cast<std::uint8_t>(kind), .acknowledges = true},
        Urgency::deferred);
  lock_sequence_ = issued_;
}

void Link::send_unlock(LockKind kind) {
  issue({.verb = Verb::unlock, .variant = static_cast<std::uint8_t>(kind), .acknowledges = true},
        Urgency::deferred);
}

void Link::send_post() { destination_.send({.verb = Verb::post}, Urgency::urgent); }

void Link::send_complete() { issue({.verb = Verb::complete}, Urgency::urgent); }

void Link::send_notify(int index, Range touched) {
  issue({.verb = Verb::notify, .index = index, .offset = touched.first, .count = touched.end},
        Urgency::urgent);
}

void Link::find_region(std::int64_t address, Query &query) {
  destination_.send({.verb = Verb::find_region, .offset = address}, Urgency::urgent);
  queries_.push_back(&query);
}

bool Link::has_room_for(const Transfer &transfer) const {
  if (is_settled()) return true;
  if (issued_ - acknowledged_ >= most_unacknowledged_messages) return false;
  if (!is_awaiting_lock()) return unacknowledged_bytes_ < most_unacknowledged_bytes;
  return unacknowledged_bytes_ + transfer.origin.bytes() <= most_bytes_behind_lock;
}

Link::Goal Link::remote_goal() {
  if (promised_ != issued_) issue({.verb = Verb::flush, .acknowledges = true}, Urgency::deferred);
  return {issued_, sends_started_, fetches_started_};
}

void Link::await_lock_unless(FunctionRef<bool()> is_done) const {
  if (!is_awaiting_lock()) return;
  deadlock::LockWait wait(*members_, rank_);
  transport::wait_and_review(
      [&] { return !is_awaiting_lock() || is_done(); },
      [&] { return text("on ", members_->description(), ", target ", rank_, ", for its lock"); },
      [&](Nanoseconds waited) { return wait.review(waited); });
}

void Link::await_lock() const {
  await_lock_unless([] { return false; });
}

void Link::await(const Goal &goal) const {
  const auto has_met_goal = [&] {
    return has_reached(acknowledged_, goal.acknowledged) && has_reached(sent_, goal.sent) &&
           has_reached(fetched_, goal.fetched);
  };
  await_lock_unless(has_met_goal);
  transport::wait_until(has_met_goal, [&] {
    return text("on ", members_->description(), ", target ", rank_, ", for an answer");
  });
}

void Link::on_sent() {
  if (sends_.front()) sends_.front()->complete();
  sends_.pop_front();
  sent_.store(sent_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
}

void Link::finish_fetch() {
  if (fetches_.front().request) fetches_.front().request->complete();
  fetches_.pop_front();
  const std::uint32_t fetched = fetched_.load(std::memory_order_relaxed) + 1;
  // A mark that stayed 2^31 behind its counter would seem to be ahead of it, so it follows.
  if (!has_large_fetch()) last_large_fetch_ = fetched;
  fetched_.store(fetched, std::memory_order_release);
}

void Link::note_acknowledgement(std::uint32_t sequence) {
  if (!is_awaiting_lock()) lock_sequence_.store(sequence, std::memory_order_relaxed);
  if (has_reached(acknowledged_, rdma_sequence_)) rdma_sequence_ = sequence;
  if (sequence == issued_) {
    unacknowledged_bytes_ = 0;
    transport::is_receiver_satisfied = true;
  }
  acknowledged_.store(sequence, std::memory_order_release);
}

void Link::receive(const Header &header, const transport::Fragment &fragment) {
  const auto bytes = static_cast<std::int64_t>(fragment.payload.size());
  if (header.verb == Verb::region) {
    if (queries_.empty() || bytes != sizeof(RegionAnswer)) {
      fail(ErrorClass::internal, "rank ", fragment.source, " describes a region unasked");
    }
    std::memcpy(&queries_.front()->answer, fragment.payload.data(), sizeof(RegionAnswer));
    queries_.front()->is_answered.store(true, std::memory_order_release);
    queries_.pop_front();
    return;
  }
  if (header.verb == Verb::fetched) {
    if (fetches_.empty() || bytes > fetches_.front().expected - fetches_.front().received) {
      fail(ErrorClass::internal, "rank ", fragment.source, " returns more data than was asked for");
    }
    Fetch &fetch = fetches_.front();
    datatype::unpack(fetch.result, fetch.received, fragment.payload.data(), bytes);
    fetch.received += bytes;
    if (fetch.received == fetch.expected) finish_fetch();
  } else if (header.verb == Verb::refusal) {
    if (!refusal_) {
      refusal_.emplace(ErrorClass::rma_range,
                       text("an earlier transfer was refused: ", text_in(fragment)));
    }
    if (Transfer::fetches(header.action) && !fetches_.empty()) finish_fetch();
  }
  if (header.acknowledges && fragment.is_last) note_acknowledgement(header.sequence);
}

}  // namespace transom::rma
