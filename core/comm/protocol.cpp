#include "comm/protocol.hpp"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/counters.hpp"
#include "base/settings.hpp"
#include "comm/point_to_point.hpp"
#include "comm/pull.hpp"
#include "comm/remote_read.hpp"
#include "comm/tickets.hpp"
#include "comm/transfers.hpp"
#include "comm/wire.hpp"
#include "datatype/transfer.hpp"
#include "transport/engine.hpp"
#include "transport/key_renewal.hpp"

namespace transom::comm {

using transport::Fragment;
using transport::Urgency;
using wire::Kind;
using wire::tell;

class Matcher final : public transport::Receiver {
 public:
  void send(Send &send) NEEDS_ENGINE_LOCK {
    const Address &to = send.address_;
    const std::int64_t bytes = send.buffer_.bytes();
    const bool is_eager = bytes <= peers_[to.peer].eager_limit && !send.is_synchronous_;
    if (to.peer == rank_) return send_to_self(send, is_eager);
    if (!is_eager) return offer(send);
    transmit(eager_header(to, bytes), send, send.buffer_);
  }

  bool try_send(const Address &to, const Buffer &data) const NEEDS_ENGINE_LOCK {
    if (to.peer == rank_ || data.bytes() > peers_[to.peer].eager_limit) return false;
    const wire::Basic header = eager_header(to, data.bytes());
    return transport::try_send({to.peer, transport::Protocol::matching, Urgency::normal, header},
                               data);
  }

  void retract(Send &send) NEEDS_ENGINE_LOCK {
    if (send.address_.peer != rank_) {
      tell(send.address_.peer, Urgency::urgent, about(Kind::retract, send));
    } else if (withdraw(send.address_, send.ticket_)) {
      on_retracted(rank_, send.ticket_);
    }
  }

  void post(Receive &receive) NEEDS_ENGINE_LOCK {
    const Address &from = receive.address_;
    Lane &lane = lane_of(from.context, from.peer);
    if (Arrival *arrival = lane.find_arrival(from.tag)) {
      arrival->unlink();
      return consume(receive, arrival);
    }
    receive.wanted_tag = from.tag;
    lane.post(receive);
    ++posted_receives_;
  }

  void unpost(Receive &receive) NEEDS_ENGINE_LOCK {
    receive.unlink();
    --posted_receives_;
  }

  /// The arrival is in no queue.
  void consume(Receive &receive, Arrival *arrival) NEEDS_ENGINE_LOCK {
    const std::unique_ptr<Arrival> owner(arrival);
    receive.match(arrival->from, arrival->bytes);
    if (!arrival->is_eager()) {
      return accept(receive, arrival->ticket,
                    {arrival->data.data(), static_cast<std::size_t>(arrival->filled)});
    }
    receive.store(0, arrival->data.data(), arrival->filled);
    release_room(*arrival);
    if (arrival->filled == arrival->bytes) return receive.complete();
    peers_[arrival->from.peer].inflow = {&receive, nullptr};
  }

  /// An offer stays, so that its sender can still cancel it.
  void drop_eager_messages(const Lane &wildcard) NEEDS_ENGINE_LOCK {
    std::vector<Arrival *> eager;
    wildcard.all_arrived.for_each([&](Arrival &arrival) {
      if (arrival.is_eager()) eager.push_back(&arrival);
    });
    for (Arrival *arrival : eager) {
      if (arrival->filled < arrival->bytes) peers_[arrival->from.peer].inflow = {};
      arrival->unlink();
      release_room(*arrival);
      delete arrival;
    }
  }

  void reset_peer(int peer) NEEDS_ENGINE_LOCK {
    if (peer >= std::ssize(peers_)) peers_.resize(peer + 1);
    peers_[peer] = {};
  }

  [[gnu::flatten]] void receive(const Fragment &fragment) override NEEDS_ENGINE_LOCK {
    const auto header = fragment.header_as<wire::Basic>();
    if (header.kind() == Kind::eager) [[likely]]
      return on_eager(header, fragment);
    on_control(fragment.header_as<wire::Rendezvous>(), fragment);
  }

 private:
  /// Where the rest of a peer's current eager message goes. With neither, it is dropped.
  struct Inflow {
    Receive *receive = nullptr;
    Arrival *arrival = nullptr;
  };

  struct Peer {
    /// Negative while that peer has paused us.
    std::int32_t eager_limit = static_cast<std::int32_t>(settings::eager_bytes.value());
    bool is_paused_by_us = false;
    Inflow inflow;
  };

  /// A receive that is reading its data from the sender's memory. It deletes itself.
  struct RemoteRead final : transport::rdma::Observer, Pooled {
    RemoteRead(Receive &receive, std::uint32_t send_ticket)
        : receive(receive), send_ticket(send_ticket) {}

    void on_done() override NEEDS_ENGINE_LOCK {
      const std::unique_ptr<RemoteRead> owner(this);
      if (staged.data() != nullptr) receive.store(0, staged.data(), receive.stored_bytes_);
      tell(receive.matched_.peer, Urgency::urgent, plain(Kind::clear_to_send, 0, send_ticket));
      receive.complete();
    }

    Receive &receive;
    std::uint32_t send_ticket;
    /// Data that is to be reduced lands here first.
    PooledBytes staged;
  };

  struct PausedPull : Pooled {
    Receive &receive;
    std::uint32_t send_ticket;
    Pull pull;
  };

  /// Between rounds the engine serves other messages.
  static constexpr std::int64_t pulled_bytes_per_round = 8 << 20;

  static wire::Basic eager_header(const Address &to, std::int64_t bytes) {
    return {Kind::eager, to.context, to.tag, bytes};
  }

  static wire::Rendezvous about(Kind kind, const Send &send) {
    const Address &to = send.address_;
    return {{kind, to.context, to.tag}, send.buffer_.bytes(), send.ticket_, 0};
  }

  static wire::Rendezvous plain(Kind kind, std::int64_t bytes = 0, std::uint32_t send_ticket = 0,
                                std::uint32_t receive_ticket = 0) {
    return {{kind}, bytes, send_ticket, receive_ticket};
  }

  template <class Header>
  static void transmit(const Header &header, Send &send, const Buffer &data) NEEDS_ENGINE_LOCK {
    transport::Envelope envelope(send.address_.peer, transport::Protocol::matching, Urgency::normal,
                                 header);
    envelope.granule = wire::granule;
    envelope.is_data_kept = true;
    if (transport::send(envelope, data, &send)) send.complete();
  }

  static void check_length(const Fragment &fragment, std::int64_t bytes) {
    const auto end = fragment.offset + std::ssize(fragment.payload);
    if (fragment.offset < 0 || (fragment.is_last ? end != bytes : end >= bytes)) [[unlikely]] {
      fail(ErrorClass::internal, "rank ", fragment.source, " sent bytes ", fragment.offset, "..",
           end, " of a message of ", bytes, " bytes");
    }
  }

  Receive *take_receive(const Lane &lane, const Address &from, std::int64_t bytes) {
    auto *receive = static_cast<Receive *>(lane.take_posting(from.tag));
    if (receive == nullptr) return nullptr;
    --posted_receives_;
    receive->match(from, bytes);
    return receive;
  }

  void finish(Receive &receive) const NEEDS_ENGINE_LOCK {
    // The program gets a chance to post its next receive before the next message is looked at.
    transport::is_receiver_satisfied = posted_receives_ == 0;
    receive.complete();
  }

  static Arrival &enqueue(Lane &lane, std::unique_ptr<Arrival> arrival) NEEDS_ENGINE_LOCK {
    lane.add(*arrival);
    arrival_count.store(arrival_count.load(std::memory_order_relaxed) + 1,
                        std::memory_order_release);
    return *arrival.release();
  }

  void issue_ticket(Send &send) NEEDS_ENGINE_LOCK {
    send.ticket_ = sends_.issue(send, send.address_.peer);
    send.is_offered_ = true;
  }

  Send &redeem(std::uint32_t ticket, int peer) NEEDS_ENGINE_LOCK {
    Send &send = sends_.redeem(ticket, peer);
    send.is_offered_ = false;
    if (!readable_.empty()) readable_.erase(ticket);
    return send;
  }

  [[gnu::noinline]] void offer(Send &send) NEEDS_ENGINE_LOCK {
    issue_ticket(send);
    const int peer = send.address_.peer;
    auto [hold, location] = send.is_fresh_ && transport::is_on_this_host(peer)
                                ? ReadableData()
                                : make_readable(peer, send.buffer_);
    if (hold) readable_[send.ticket_] = std::move(hold);
    tell(peer, Urgency::normal, about(Kind::request_to_send, send),
         {location.data(), std::ssize(location)});
  }

  [[gnu::noinline]] void send_to_self(Send &send, bool is_eager) NEEDS_ENGINE_LOCK {
    const std::int64_t bytes = send.buffer_.bytes();
    if (!is_eager) {
      issue_ticket(send);
      return on_request_to_send(send.address_, bytes, send.ticket_, {});
    }
    Lane &lane = lane_of(send.address_.context, rank_);
    if (Receive *receive = take_receive(lane, send.address_, bytes)) return copy(*receive, send);
    Arrival &arrival = keep(lane, send.address_, bytes);
    datatype::pack(send.buffer_, 0, arrival.data.data(), bytes);
    arrival.filled = bytes;
    send.complete();
  }

  static void copy(Receive &receive, Send &send) NEEDS_ENGINE_LOCK {
    datatype::copy(receive.buffer_, send.buffer_, receive.stored_bytes_);
    receive.complete();
    send.complete();
  }

  void on_eager(const wire::Basic &header, const Fragment &fragment) NEEDS_ENGINE_LOCK {
    const std::int64_t bytes = header.eager_bytes();
    check_length(fragment, bytes);
    Inflow inflow;
    if (fragment.offset == 0) {
      const Address from{header.context, fragment.source, header.tag};
      Lane &lane = lane_of(from.context, from.peer);
      inflow.receive = take_receive(lane, from, bytes);
      if (inflow.receive == nullptr) inflow.arrival = &keep(lane, from, bytes);
    } else {
      inflow = std::exchange(peers_[fragment.source].inflow, {});
    }
    if (!fragment.is_last) peers_[fragment.source].inflow = inflow;

    if (inflow.receive != nullptr) {
      inflow.receive->store(fragment.offset, fragment.payload.data(), std::ssize(fragment.payload));
      if (fragment.is_last) finish(*inflow.receive);
    } else if (Arrival *arrival = inflow.arrival) {
      check_length(fragment, arrival->bytes);
      std::copy(fragment.payload.begin(), fragment.payload.end(),
                arrival->data.data() + fragment.offset);
      arrival->filled = fragment.offset + std::ssize(fragment.payload);
    }
  }

  [[gnu::noinline]] void on_control(const wire::Rendezvous &header,
                                    const Fragment &fragment) NEEDS_ENGINE_LOCK {
    const int peer = fragment.source;
    const Address from{header.basic.context, peer, header.basic.tag};
    if (header.bytes < 0) fail(ErrorClass::internal, "rank ", peer, " sent a negative length");
    switch (header.basic.kind()) {
      case Kind::request_to_send:
        return on_request_to_send(from, header.bytes, header.send_ticket, fragment.payload);
      case Kind::clear_to_send:
        return on_clear_to_send(peer, header);
      case Kind::data:
        return on_data(header, fragment);
      case Kind::retract:
        if (withdraw(from, header.send_ticket))
          tell(peer, Urgency::normal, plain(Kind::retracted, 0, header.send_ticket));
        return;
      case Kind::retracted:
        return on_retracted(peer, header.send_ticket);
      case Kind::round_over:
        return tell(peer, Urgency::urgent, plain(Kind::next_round, 0, 0, header.receive_ticket));
      case Kind::next_round: {
        const std::unique_ptr<PausedPull> paused(
            &paused_pulls_.redeem(header.receive_ticket, peer));
        return pull_round(paused->receive, paused->send_ticket, std::move(paused->pull));
      }
      case Kind::pause:
      case Kind::resume:
        return set_paused(peer, header.basic.kind() == Kind::pause);
      default:
        fail(ErrorClass::internal, "rank ", peer, " sent a message of an unknown kind");
    }
  }

  void on_request_to_send(const Address &from, std::int64_t bytes, std::uint32_t ticket,
                          std::span<const std::byte> location) NEEDS_ENGINE_LOCK {
    Lane &lane = lane_of(from.context, from.peer);
    if (Receive *receive = take_receive(lane, from, bytes))
      return accept(*receive, ticket, location);
    auto arrival = std::make_unique<Arrival>(from, bytes);
    arrival->is_offer = true;
    arrival->ticket = ticket;
    if (!location.empty()) {
      arrival->data = PooledBytes(location.size());
      arrival->filled = std::ssize(location);
      std::ranges::copy(location, arrival->data.data());
    }
    enqueue(lane, std::move(arrival));
  }

  static void read(Receive &receive, std::uint32_t send_ticket,
                   std::span<const std::byte> location) NEEDS_ENGINE_LOCK {
    const auto bytes = static_cast<std::size_t>(receive.stored_bytes_);
    auto *read = new RemoteRead(receive, send_ticket);
    if (receive.combiner_.kernel != nullptr) read->staged = PooledBytes(bytes);
    std::byte *to = read->staged.data() != nullptr ? read->staged.data() : receive.buffer_.address;
    if (start_remote_read(receive.matched_.peer, location, {to, bytes}, *read)) read->on_done();
  }

  void accept(Receive &receive, std::uint32_t send_ticket,
              std::span<const std::byte> location) NEEDS_ENGINE_LOCK {
    const int peer = receive.matched_.peer;
    if (!location.empty() && receive.stored_bytes_ != 0) {
      if (transport::is_on_this_host(peer))
        return pull_round(receive, send_ticket, Pull(peer, location, receive.stored_bytes_));
      if (receive.buffer_.type->is_dense()) return read(receive, send_ticket, location);
    }
    if (peer == rank_) return copy(receive, redeem(send_ticket, peer));
    // A receive with too little room takes the whole message, and drops the excess.
    const std::int64_t bytes = receive.stored_bytes_ == 0 ? 0 : receive.message_bytes_;
    const std::uint32_t ticket = bytes == 0 ? 0 : receives_.issue(receive, peer);
    tell(peer, Urgency::urgent, plain(Kind::clear_to_send, bytes, send_ticket, ticket));
    if (bytes == 0) receive.complete();
  }

  void pull_round(Receive &receive, std::uint32_t send_ticket, Pull pull) NEEDS_ENGINE_LOCK {
    const int peer = receive.matched_.peer;
    const std::int64_t offset = receive.pulled_bytes_;
    const std::int64_t bytes = std::min(receive.stored_bytes_ - offset, pulled_bytes_per_round);
    if (!pull.try_read([&](const std::byte *data) { receive.store(offset, data + offset, bytes); }))
      return accept(receive, send_ticket, {});
    receive.pulled_bytes_ += bytes;
    if (receive.pulled_bytes_ < receive.stored_bytes_) {
      auto *paused = new PausedPull{{}, receive, send_ticket, std::move(pull)};
      return tell(peer, Urgency::urgent,
                  plain(Kind::round_over, 0, 0, paused_pulls_.issue(*paused, peer)));
    }
    counters::single_copies.add();
    tell(peer, Urgency::urgent, plain(Kind::clear_to_send, 0, send_ticket));
    finish(receive);
  }

  void on_clear_to_send(int peer, const wire::Rendezvous &header) NEEDS_ENGINE_LOCK {
    Send &send = redeem(header.send_ticket, peer);
    if (header.bytes == 0) return send.complete();
    transmit(plain(Kind::data, 0, 0, header.receive_ticket), send, send.buffer_);
  }

  void on_data(const wire::Rendezvous &header, const Fragment &fragment) NEEDS_ENGINE_LOCK {
    Receive &receive = receives_.holder(header.receive_ticket, fragment.source);
    check_length(fragment, receive.message_bytes_);
    const std::int64_t bytes = std::ssize(fragment.payload);
    const auto known = std::clamp<std::int64_t>(receive.pulled_bytes_ - fragment.offset, 0, bytes);
    receive.store(fragment.offset + known, fragment.payload.data() + known, bytes - known);
    if (fragment.is_last) finish(receives_.redeem(header.receive_ticket, fragment.source));
  }

  /// Whether the offer was still unmatched.
  static bool withdraw(const Address &from, std::uint32_t ticket) NEEDS_ENGINE_LOCK {
    Arrival *arrival = lane_of(from.context, from.peer).arrived.find([=](const Arrival &each) {
      return !each.is_eager() && each.ticket == ticket;
    });
    if (arrival == nullptr) return false;
    arrival->unlink();
    delete arrival;
    return true;
  }

  void on_retracted(int peer, std::uint32_t ticket) NEEDS_ENGINE_LOCK {
    Send &send = redeem(ticket, peer);
    send.is_cancelled_ = true;
    send.complete();
  }

  static std::int64_t footprint(const Arrival &arrival) {
    return arrival.bytes + static_cast<std::int64_t>(sizeof arrival);
  }

  /// Makes room for an eager message that no receive awaits.
  [[gnu::noinline]] Arrival &keep(Lane &lane, const Address &from,
                                  std::int64_t bytes) NEEDS_ENGINE_LOCK {
    auto arrival = std::make_unique<Arrival>(from, bytes);
    arrival->data = PooledBytes(bytes);
    kept_bytes_ += footprint(*arrival);
    if (kept_bytes_ > settings::unexpected_bytes.value() && !peers_[from.peer].is_paused_by_us) {
      counters::paused_senders.add();
      paused_by_us_.push_back(from.peer);
      pause(from.peer, true);
    }
    return enqueue(lane, std::move(arrival));
  }

  void release_room(const Arrival &arrival) NEEDS_ENGINE_LOCK {
    kept_bytes_ -= footprint(arrival);
    if (paused_by_us_.empty() || kept_bytes_ > settings::unexpected_bytes.value() / 2) return;
    for (const int peer : paused_by_us_) pause(peer, false);
    paused_by_us_.clear();
  }

  void pause(int peer, bool is_paused) NEEDS_ENGINE_LOCK {
    peers_[peer].is_paused_by_us = is_paused;
    if (peer == rank_) return set_paused(peer, is_paused);
    tell(peer, Urgency::normal, plain(is_paused ? Kind::pause : Kind::resume));
  }

  void set_paused(int peer, bool is_paused) NEEDS_ENGINE_LOCK {
    peers_[peer].eager_limit = is_paused ? -1 : Peer{}.eager_limit;
  }

  int rank_ = transport::rank();
  std::vector<Peer> peers_ = std::vector<Peer>(transport::size());
  Tickets<Send> sends_;
  Tickets<Receive> receives_;
  Tickets<PausedPull> paused_pulls_;
  /// Of the sends that their receivers may read, by ticket.
  std::unordered_map<std::uint32_t, std::shared_ptr<void>> readable_;
  std::int64_t posted_receives_ = 0;
  std::int64_t kept_bytes_ = 0;
  std::vector<int> paused_by_us_;
};

namespace {

/// Never destroyed, since a program may call MPI from its own exit handlers.
Matcher *protocol = nullptr;

}  // namespace

void start_protocol() {
  protocol = new Matcher;
  transport::set_receiver(transport::Protocol::matching, *protocol);
}

void add_foreign_peer(int peer) { protocol->reset_peer(peer); }

void close_context(Context context) {
  const Lane *wildcard = find_context(context);
  if (wildcard == nullptr) return;
  protocol->drop_eager_messages(*wildcard);
  forget_if_idle(context);
}

bool send_at_once(const Address &to, const Buffer &data) {
  if (to.peer == no_process) return true;
  const transport::EngineLock lock;
  transport::renew_keys_under_lock();
  return protocol->try_send(to, data);
}

void Send::start() {
  transport::renew_keys_under_lock();
  rearm();
  is_cancelled_ = false;
  if (address_.peer == no_process) return complete();
  protocol->send(*this);
}

void Send::cancel() {
  if (is_offered_) protocol->retract(*this);
}

void Receive::start() {
  // A receive lets a synchronous send end.
  transport::renew_keys_under_lock();
  rearm();
  is_cancelled_ = false;
  if (address_.peer == no_process) {
    match({}, 0);
    return complete();
  }
  protocol->post(*this);
}

void Receive::start(Arrival *arrival) {
  transport::renew_keys_under_lock();
  protocol->consume(*this, arrival);
}

void Receive::cancel() {
  if (!is_linked()) return;
  protocol->unpost(*this);
  match({0, any_source, any_tag}, 0);
  is_cancelled_ = true;
  complete();
}

void Receive::match(const Address &from, std::int64_t bytes) {
  matched_ = from;
  message_bytes_ = bytes;
  stored_bytes_ = std::min(bytes, buffer_.bytes());
  pulled_bytes_ = 0;
}

void Receive::store(std::int64_t offset, const std::byte *data, std::int64_t bytes) const {
  bytes = std::min(bytes, stored_bytes_ - offset);
  if (bytes <= 0) return;
  if (!buffer_.type->is_dense()) return datatype::unpack(buffer_, offset, data, bytes);
  std::byte *to = buffer_.address + offset;
  if (combiner_.kernel == nullptr) return datatype::copy_bytes(to, data, bytes);
  // The copy is still in the nearest cache when it is reduced.
  constexpr std::int64_t block_bytes = 8 << 10;
  for (std::int64_t done = 0; done < bytes; done += block_bytes) {
    const std::int64_t length = std::min(bytes - done, block_bytes);
    if (combiner_.operand != buffer_.address)
      std::memcpy(to + done, combiner_.operand + offset + done, length);
    combiner_.kernel(to + done, data + done, length / buffer_.type->size());
  }
}

}  // namespace transom::comm
