#include "transport/network/network_channel.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/counters.hpp"
#include "base/settings.hpp"
#include "base/threads.hpp"
#include "datatype/transfer.hpp"
#include "transport/departures.hpp"

namespace transom::transport {
namespace {

constexpr const char *address_key = "network";
constexpr int most_packets_per_peer = 8;
constexpr std::size_t most_spare_packets = 32;
/// Deferred fragments leave once they fill this much, so that the receiver can work meanwhile.
constexpr std::size_t eager_push_bytes = 32 << 10;
/// Less is quicker to copy into the packet.
constexpr std::int64_t least_in_place_bytes = 32 << 10;

/// A stream's first sequence number is a multiple of this.
constexpr std::uint64_t stream_length = std::uint64_t{1} << 40;

/// After a loss, the launcher gets time to pass the message on, and to report a death as the cause.
constexpr std::chrono::milliseconds head_start_of_launcher{200};
/// It may itself be out of reach.
constexpr std::chrono::seconds patience_with_launcher{2};

/// Precedes the fabric's address in what a rank publishes.
struct Card {
  std::uint64_t token;
  std::array<char, 72> host;
};

}  // namespace

NetworkChannel::NetworkChannel(bootstrap::Bootstrap &launcher, OpenFabric open_fabric,
                               Deliver deliver)
    : launcher_(launcher), deliver_(deliver), fabric_(open_fabric(*this)) {
  if (getrandom(&token_, sizeof token_, 0) < 0) fail_system("get random bytes");
  Card card{token_, {}};
  gethostname(card.host.data(), card.host.size() - 1);
  card_ = std::string(reinterpret_cast<const char *>(&card), sizeof card) + fabric_->address();
  launcher.put(address_key, card_);
}

NetworkChannel::Peer &NetworkChannel::peer_at(int rank) {
  if (const auto known = peers_.find(rank); known != peers_.end()) return known->second;
  return add_peer(rank, launcher_.get(rank, address_key));
}

NetworkChannel::Peer &NetworkChannel::add_peer(int rank, std::string_view published) {
  Card card{};
  published.copy(reinterpret_cast<char *>(&card), sizeof card);
  card.host.back() = '\0';
  Peer &peer = peers_[rank];
  peer.rank = rank;
  peer.rank_in_job = rank;
  peer.token = card.token;
  peer.host = card.host.data();
  peer.address = published.substr(sizeof card);
  return peer;
}

void NetworkChannel::meet(int peer, ProcessName name, std::uint64_t own_job,
                          std::string_view card) {
  Peer &added = add_peer(peer, card);
  added.rank_in_job = name.rank;
  added.own_job = own_job;
  added.next_sent = ++streams_ * stream_length;
  added.awaits_stream = true;
  foreign_peers_[name] = peer;
}

bool NetworkChannel::try_forget(int peer, ProcessName name) {
  if (is_in_fabric_ || peers_.at(peer).packets != 0) return false;
  disconnect(peers_.at(peer));
  std::erase(parted_, peer);
  peers_.erase(peer);
  foreign_peers_.erase(name);
  return true;
}

void NetworkChannel::connect(Peer &peer) {
  if (!std::exchange(peer.is_connected, true)) fabric_->connect(peer.rank, peer.address);
}

void NetworkChannel::disconnect(Peer &peer) {
  if (std::exchange(peer.is_connected, false)) fabric_->disconnect(peer.rank);
}

void NetworkChannel::note_goodbye(Peer &peer, bool &direction) {
  direction = true;
  if (peer.has_sent_goodbye && peer.has_received_goodbye) parted_.push_back(peer.rank);
}

NetworkDevice NetworkChannel::device_to(int rank) {
  connect(peer_at(rank));
  return fabric_->device_to(rank);
}

void NetworkChannel::report_failure(int rank, const char *cause) {
  if (!is_closing_) lose(peer_at(rank), cause);
}

NetworkChannel::Outgoing &NetworkChannel::new_packet(Peer &peer, PacketKind kind) {
  if (spare_.empty()) spare_.emplace_front();
  Outgoing &outgoing = spare_.front();
  outgoing.position = spare_.begin();
  unpushed_.splice(unpushed_.end(), spare_, outgoing.position);
  outgoing.peer = &peer;
  outgoing.packet.reset({peer.token, peer.own_job,
                         kind == PacketKind::frames ? peer.next_sent++ : 0, launcher_.rank(),
                         kind});
  ++peer.packets;
  return outgoing;
}

void NetworkChannel::recycle(std::list<Outgoing> &from, Outgoing &packet) {
  --packet.peer->packets;
  if (!packet.packet.tail().empty()) --packet.peer->packets_in_place;
  spare_.splice(spare_.begin(), from, packet.position);
  if (spare_.size() > most_spare_packets) spare_.pop_back();
}

/// Adds one fragment to the peer's open packet.
void NetworkChannel::append(Peer &peer, const Envelope &envelope, const datatype::Buffer &data,
                            std::int64_t &offset) {
  Packet &packet = peer.open->packet;
  const std::int64_t rest = data.bytes() - offset;
  const std::int64_t room = packet.room(envelope.header.size());
  const std::int64_t bytes = rest <= room ? rest : room - room % envelope.granule;
  if (bytes >= least_in_place_bytes && envelope.is_data_kept && data.type->is_dense()) {
    packet.append_in_place(envelope, {data.address + offset, static_cast<std::size_t>(bytes)},
                           bytes == rest);
    ++peer.packets_in_place;
    peer.open = nullptr;
  } else {
    datatype::pack(data, offset, packet.append(envelope, bytes, bytes == rest), bytes);
  }
  offset += bytes;
  if (bytes == rest) counters::network_messages.add();
}

bool NetworkChannel::send(const Envelope &envelope, const datatype::Buffer &data,
                          std::int64_t &offset) {
  Peer &peer = peer_at(envelope.peer);
  const std::int64_t total = data.bytes();
  for (bool is_empty = total == 0; offset < total || std::exchange(is_empty, false);) {
    const std::int64_t least = std::min(total - offset, undivided_bytes);
    if (peer.open == nullptr || peer.open->packet.room(envelope.header.size()) < least) {
      if (peer.packets >= most_packets_per_peer) return false;
      peer.open = &new_packet(peer, PacketKind::frames);
    }
    append(peer, envelope, data, offset);
    peer.has_sent_goodbye = false;
    if (is_goodbye(envelope.protocol, envelope.header)) [[unlikely]] {
      peer.open = nullptr;
      peer.next_sent = ++streams_ * stream_length;
      note_goodbye(peer, peer.has_sent_goodbye);
    }
    if (envelope.urgency != Urgency::deferred || peer.open == nullptr ||
        peer.open->packet.bytes().size() >= eager_push_bytes)
      push();
  }
  return peer.packets_in_place == 0;
}

void NetworkChannel::push() {
  // Replies wait for the end of the poll, so they share packets too.
  if (is_in_fabric_) return;
  is_in_fabric_ = true;
  while (!unpushed_.empty()) {
    Outgoing &outgoing = unpushed_.front();
    Peer &peer = *outgoing.peer;
    if (peer.open == &outgoing) peer.open = nullptr;
    connect(peer);
    in_flight_.splice(in_flight_.end(), unpushed_, outgoing.position);
    if (fabric_->send(peer.rank, outgoing.packet.bytes(), outgoing.packet.tail(), &outgoing))
      recycle(in_flight_, outgoing);
  }
  for (; !parted_.empty(); parted_.pop_back()) disconnect(peers_.at(parted_.back()));
  is_in_fabric_ = false;
}

bool NetworkChannel::poll() {
  push();
  is_in_fabric_ = true;
  const bool has_moved = fabric_->progress();
  is_in_fabric_ = false;
  push();
  return has_moved;
}

void NetworkChannel::on_sent(void *ticket) {
  recycle(in_flight_, *static_cast<Outgoing *>(ticket));
}

void NetworkChannel::accept(Peer &peer, std::span<const std::byte> frames) {
  ++peer.next_expected;
  peer.has_received_goodbye = false;
  for_each_frame(frames, [&](const Frame &frame) {
    const std::int64_t offset = peer.received;
    peer.received = frame.is_last ? 0 : offset + std::ssize(frame.payload);
    if (is_goodbye(frame.protocol, frame.header)) [[unlikely]] {
      peer.awaits_stream = true;
      note_goodbye(peer, peer.has_received_goodbye);
    }
    deliver_(frame.protocol, {peer.rank, frame.header, frame.payload, offset, frame.is_last});
  });
}

void NetworkChannel::accept_early(Peer &peer) {
  while (!peer.early.empty()) {
    if (const auto first = peer.early.begin()->first; peer.awaits_stream) {
      if (first % stream_length != 0) return;
      peer.awaits_stream = false;
      peer.next_expected = first;
    }
    const auto next = peer.early.extract(peer.next_expected);
    if (!next) return;
    accept(peer, next.mapped());
  }
}

NetworkChannel::Peer *NetworkChannel::find_sender(const PacketHeader &header) {
  // Meeting a new peer asks the launcher, which answers nothing during its last fence. Nobody
  // awaits this rank any more, so the packet can go unread.
  if (header.job == 0 && is_closing_ && !peers_.contains(header.source)) return nullptr;
  if (header.job == 0) return &peer_at(header.source);
  const auto found = foreign_peers_.find({header.job, header.source});
  return found != foreign_peers_.end() ? &peers_.at(found->second) : nullptr;
}

void NetworkChannel::on_packet(std::span<const std::byte> bytes) {
  PacketHeader header{};
  if (bytes.size() < sizeof header) return;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.token != token_ || header.source < 0) return;
  if (header.job == 0 && header.source >= launcher_.size()) return;
  bytes = bytes.subspan(sizeof header);

  // No exception may pass through UCX.
  try {
    Peer *sender = find_sender(header);
    if (sender == nullptr) return;
    Peer &peer = *sender;
    peer.silent_checks = 0;
    if (header.kind == PacketKind::ping && !peer.has_sent_goodbye)
      new_packet(peer, PacketKind::pong);
    if (header.kind != PacketKind::frames) return;
    if (header.sequence == peer.next_expected) {
      accept(peer, bytes);
    } else {
      peer.early[header.sequence].assign(bytes.begin(), bytes.end());
    }
    accept_early(peer);
  } catch (const std::exception &error) {
    die(text("rank ", launcher_.rank(), " cannot handle a message from rank ", header.source, ": ",
             error.what()));
  }
}

// A plain exit is not enough: Hydra would wait for ever for the ranks of the lost host.
void NetworkChannel::lose(const Peer &peer, std::string_view cause) const {
  constexpr int status = static_cast<int>(ErrorClass::internal);
  std::fputs(text("Transom: rank ", launcher_.rank(), " has lost rank ", peer.rank_in_job,
                  peer.own_job != 0 ? " of a connected job" : "", " on host ", peer.host, ": ",
                  cause, "\n")
                 .c_str(),
             stderr);
  std::optional<Error> ignored;
  attempt(ignored, [] {
    start_library_thread("transom-exit", [] {
      std::this_thread::sleep_for(patience_with_launcher);
      _exit(status);
    }).detach();
  });
  std::this_thread::sleep_for(head_start_of_launcher);
  launcher_.abort(status);
  _exit(status);
}

void NetworkChannel::on_failure(int peer, const char *cause) {
  const Peer &failed = peers_.at(peer);
  if (is_closing_ || failed.has_received_goodbye) return;
  if (!failed.has_sent_goodbye) lose(failed, cause);
  const DepartureHeader loss{DepartureHeader::Kind::loss, 0};
  deliver_(Protocol::departure, {peer, std::as_bytes(std::span(&loss, 1)), {}, 0, true});
}

void NetworkChannel::check_liveness() {
  for (auto &[rank, peer] : peers_) {
    if (peer.has_sent_goodbye || peer.has_received_goodbye) continue;
    if (peer.silent_checks >= checks_per_timeout - 1) {
      lose(peer, text("no answer within ", settings::network_timeout.value(),
                      " seconds (TRANSOM_NETWORK_TIMEOUT)"));
    }
    if (peer.silent_checks++ == 1) new_packet(peer, PacketKind::ping);
  }
  push();
}

}  // namespace transom::transport
