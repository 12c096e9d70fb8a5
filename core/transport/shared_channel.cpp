#include "transport/shared_channel.hpp"

#include <algorithm>

#include "datatype/kernels.hpp"
#include "datatype/transfer.hpp"

namespace transom::transport {
namespace {

constexpr int fragments_per_poll = 64;

/// A message of middling size is cut finer, so that the reader copies while the writer does.
std::int64_t fragment_limit(std::int64_t total, int granule) {
  const auto limit =
      std::clamp<std::int64_t>(static_cast<std::int64_t>(round_up(total / 4, cache_line)),
                               undivided_bytes, Ring::max_payload);
  return granule == 1 ? limit : limit - limit % granule;
}

}  // namespace

SharedChannel::SharedChannel(const Host &host, int rank)
    : host_(host), own_local_rank_(host.local_rank_of(rank)), peers_(host.members().size()) {}

bool SharedChannel::send(const Envelope &envelope, const datatype::Buffer &data,
                         std::int64_t &offset) {
  const int local_rank = host_.local_rank_of(envelope.peer);
  Mailbox &mailbox = host_.mailbox(local_rank);
  if (std::uint8_t &left = peers_[local_rank].sends_until_mapped; left != 0) [[unlikely]] {
    if (--left == 0 && !is_oversubscribed()) mailbox.map_eagerly();
  }
  const auto header_bytes = static_cast<std::uint32_t>(envelope.header.size());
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
    std::memcpy(cell->body.data(), envelope.header.data(), header_bytes);
    cell->label = {static_cast<std::uint32_t>(own_local_rank_),
                   static_cast<std::uint32_t>(envelope.protocol), offset == total, header_bytes};
    cell->payload_bytes = bytes;
    cell->bulk_end = end.lines;
    cell->stamp.store(end.cells, std::memory_order_release);

    mailbox.waiters.ring();
    if (envelope.urgency != Urgency::normal) {
      peers_[local_rank].urgent_end = end.cells;
      watch(local_rank);
    }
  } while (offset < total);
  return true;
}

void SharedChannel::watch(int local_rank) {
  if (!std::exchange(peers_[local_rank].is_watched, true)) watched_.push_back(local_rank);
}

void SharedChannel::set_blocked(int peer, bool is_blocked) {
  const int local_rank = host_.local_rank_of(peer);
  Mailbox &mailbox = host_.mailbox(local_rank);
  peers_[local_rank].is_blocked = is_blocked;
  host_.own_mailbox().blocked_receivers += is_blocked ? 1 : -1;
  mailbox.blocked_senders += is_blocked ? 1 : -1;
  if (is_blocked) {
    watch(local_rank);
    mailbox.waiters.ring();
  }
}

bool SharedChannel::poll() {
  Ring &ring = host_.own_mailbox().ring;
  int count = 0;
  is_receiver_satisfied = false;
  for (; count < fragments_per_poll && !is_receiver_satisfied; ++count) {
    Ring::Cell *cell = ring.front();
    if (cell == nullptr) break;
    const Ring::Label label = cell->label;
    const std::uint32_t bytes = cell->payload_bytes;
    std::int64_t &received = peers_[label.source].received;
    deliver(static_cast<Protocol>(label.protocol),
            {host_.members()[label.source],
             {cell->body.data(), label.header_bytes},
             {ring.payload(*cell, label.header_bytes, bytes, cell->bulk_end), bytes},
             received,
             label.is_last != 0});
    received = label.is_last != 0 ? 0 : received + bytes;
    ring.pop(*cell);
  }
  return count != 0;
}

bool SharedChannel::chase() {
  std::erase_if(watched_, [&](int local_rank) {
    Peer &peer = peers_[local_rank];
    Mailbox &mailbox = host_.mailbox(local_rank);
    peer.is_watched = peer.is_blocked || !mailbox.ring.has_passed(peer.urgent_end);
    if (peer.is_watched) mailbox.summon();
    return !peer.is_watched;
  });

  const Mailbox &own = host_.own_mailbox();
  const bool is_owed = own.blocked_senders != 0;
  for (int local_rank = 0; is_owed && local_rank < static_cast<int>(peers_.size()); ++local_rank) {
    Mailbox &mailbox = host_.mailbox(local_rank);
    if (mailbox.blocked_receivers != 0) mailbox.summon();
  }
  return is_owed || !watched_.empty() || own.ring.has_claims();
}

}  // namespace transom::transport
