#include "transport/shared_channel.hpp"

#include <algorithm>

#include "datatype/kernels.hpp"
#include "datatype/transfer.hpp"

namespace transom::transport {
namespace {

constexpr int fragments_per_poll = 64;
/// In a label, in place of a rank. The sender's name then follows the header.
constexpr std::uint32_t foreign_source = (1 << 21) - 1;
static_assert(max_header_bytes + sizeof(ProcessName) < 128, "a label has seven bits for both");

/// A message of middling size is cut finer, so that the reader copies while the writer does. Not
/// too fine, since each claim waits for the stores before it.
std::int64_t fragment_limit(std::int64_t total, int granule) {
  const std::int64_t part = std::max(total / 4, std::min<std::int64_t>(total / 2, 16 << 10));
  const auto limit = std::clamp<std::int64_t>(static_cast<std::int64_t>(round_up(part, cache_line)),
                                              undivided_bytes, Ring::max_payload);
  return granule == 1 ? limit : limit - limit % granule;
}

}  // namespace

SharedChannel::SharedChannel(const Host &host, ProcessName own_name)
    : host_(host), own_name_(own_name), peers_(host.members().back() + 1) {
  for (int local_rank = 0; local_rank < host.mailboxes().size(); ++local_rank) {
    peers_[host.members()[local_rank]].mailbox = &host.mailboxes()[local_rank];
  }
}

void SharedChannel::meet(int peer, ProcessName name, Mailbox &mailbox) {
  if (peer >= std::ssize(peers_)) peers_.resize(peer + 1);
  peers_[peer] = {.mailbox = &mailbox, .is_foreign = true};
  foreign_peers_[name] = peer;
}

void SharedChannel::forget(int peer, ProcessName name) {
  if (peers_[peer].is_watched) std::erase(watched_, peer);
  peers_[peer] = {};
  foreign_peers_.erase(name);
}

template <bool is_foreign>
[[gnu::always_inline]] inline bool SharedChannel::send_to(Peer &peer, const Envelope &envelope,
                                                          const datatype::Buffer &data,
                                                          std::int64_t &offset) {
  Mailbox &mailbox = *peer.mailbox;
  if (std::uint8_t &left = peer.sends_until_mapped; left != 0) [[unlikely]] {
    if (--left == 0 && !is_oversubscribed()) mailbox.map_eagerly();
  }
  const auto header_bytes =
      static_cast<std::uint32_t>(envelope.header.size() + (is_foreign ? sizeof own_name_ : 0));
  const std::int64_t total = data.bytes();
  const std::int64_t limit =
      total <= undivided_bytes ? total : fragment_limit(total, envelope.granule);
  do {
    const auto bytes = static_cast<std::uint32_t>(std::min(total - offset, limit));
    Ring::Position end{};
    Ring::Cell *cell = mailbox.ring.claim(header_bytes, bytes, end);
    if (cell == nullptr) return false;

    std::byte *payload = mailbox.ring.payload(*cell, header_bytes, bytes, end.lines);
    if (data.type->is_dense()) {
      if (bytes != 0) datatype::copy_bytes(payload, data.address + offset, bytes);
    } else {
      datatype::pack(data, offset, payload, bytes);
    }
    offset += bytes;
    std::memcpy(cell->body.data(), envelope.header.data(), envelope.header.size());
    if (is_foreign) std::memcpy(&cell->body[envelope.header.size()], &own_name_, sizeof own_name_);
    cell->label = {is_foreign ? foreign_source : static_cast<std::uint32_t>(own_name_.rank),
                   static_cast<std::uint32_t>(envelope.protocol), offset == total, header_bytes};
    cell->payload_bytes = bytes;
    cell->bulk_end = end.lines;
    cell->stamp.store(end.cells, std::memory_order_release);

    mailbox.waiters.ring();
    if (bytes == total) mailbox.ring.prefetch_bulk(end.lines, bytes);
    if (envelope.urgency != Urgency::normal) {
      peer.urgent_end = end.cells;
      watch(envelope.peer);
    }
  } while (offset < total);
  return true;
}

bool SharedChannel::send(const Envelope &envelope, const datatype::Buffer &data,
                         std::int64_t &offset) {
  Peer &peer = peers_[envelope.peer];
  if (peer.is_foreign) [[unlikely]]
    return peer.is_lost || send_to<true>(peer, envelope, data, offset);
  return send_to<false>(peer, envelope, data, offset);
}

void SharedChannel::watch(int peer) {
  if (!std::exchange(peers_[peer].is_watched, true)) watched_.push_back(peer);
}

void SharedChannel::set_blocked(int peer, bool is_blocked) {
  Mailbox &mailbox = *peers_[peer].mailbox;
  peers_[peer].is_blocked = is_blocked;
  host_.own_mailbox().blocked_receivers += is_blocked ? 1 : -1;
  mailbox.blocked_senders += is_blocked ? 1 : -1;
  if (is_blocked) {
    watch(peer);
    mailbox.waiters.ring();
  }
}

[[gnu::noinline]] int SharedChannel::find_foreign_sender(const Ring::Cell &cell) const {
  ProcessName name{};
  std::memcpy(&name, &cell.body[cell.label.header_bytes - sizeof name], sizeof name);
  const auto found = foreign_peers_.find(name);
  return found != foreign_peers_.end() ? found->second : -1;
}

[[gnu::flatten]] bool SharedChannel::poll() {
  Ring &ring = host_.own_mailbox().ring;
  int count = 0;
  is_receiver_satisfied = false;
  for (; count < fragments_per_poll && !is_receiver_satisfied; ++count) {
    Ring::Cell *cell = ring.front();
    if (cell == nullptr) break;
    const Ring::Label label = cell->label;
    const std::uint32_t bytes = cell->payload_bytes;
    int source = label.source;
    std::size_t header_bytes = label.header_bytes;
    if (label.source == foreign_source) [[unlikely]] {
      source = find_foreign_sender(*cell);
      header_bytes -= sizeof(ProcessName);
      if (source < 0) {
        ring.pop(*cell);
        continue;
      }
    }
    std::int64_t &received = peers_[source].received;
    deliver(static_cast<Protocol>(label.protocol),
            {source,
             {cell->body.data(), header_bytes},
             {ring.payload(*cell, label.header_bytes, bytes, cell->bulk_end), bytes},
             received,
             label.is_last != 0});
    received = label.is_last != 0 ? 0 : received + bytes;
    ring.pop(*cell);
  }
  return count != 0;
}

/// A receiver that is only slower than its sender needs no progress thread, which would take a
/// core, and copy every message aside.
bool SharedChannel::has_stopped_reading(Peer &peer) {
  constexpr Nanoseconds patience = std::chrono::microseconds(50);
  const auto now = Clock::now();
  const std::uint32_t cells = peer.mailbox->ring.released_cells();
  if (std::exchange(peer.released_cells, cells) != cells) peer.released_at = now;
  return now - peer.released_at >= patience;
}

bool SharedChannel::chase() {
  std::erase_if(watched_, [&](int number) {
    Peer &peer = peers_[number];
    const bool is_urgent = !peer.is_lost && !peer.mailbox->ring.has_passed(peer.urgent_end);
    peer.is_watched = is_urgent || (!peer.is_lost && peer.is_blocked);
    if (is_urgent || (peer.is_watched && has_stopped_reading(peer))) peer.mailbox->summon();
    return !peer.is_watched;
  });

  const Mailbox &own = host_.own_mailbox();
  const bool is_owed = own.blocked_senders != 0;
  if (is_owed) {
    const auto summon_if_blocked = [&](int peer) {
      if (peers_[peer].mailbox->blocked_receivers != 0) peers_[peer].mailbox->summon();
    };
    for (const int peer : host_.members()) summon_if_blocked(peer);
    for (const auto &[name, peer] : foreign_peers_) summon_if_blocked(peer);
  }
  return is_owed || !watched_.empty() || own.ring.has_claims();
}

}  // namespace transom::transport
