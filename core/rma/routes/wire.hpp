#pragma once

#include <cstdint>

#include "rma/members.hpp"
#include "rma/transfer.hpp"
#include "transport/engine.hpp"

// The messages of one-sided communication.
namespace transom::rma {

enum class Verb : std::uint8_t {
  // From an origin to a target. These are numbered, take effect in order, and wait behind a lock.
  transfer,
  layout,
  lock,
  unlock,
  flush,
  complete,
  notify,
  // From an origin to a target, at once.
  find_region,
  find_key,
  key_returned,
  probe_lock,
  // From a target to an origin.
  acknowledgement,
  fetched,
  refusal,
  region,
  key,
  revoke_key,
  post,
  probe_waiter,
};

/// Who keeps a window's accumulates atomic. An adapter's atomics race with a processor's, so every
/// rank treats a given element alike.
enum class Atomicity : std::uint8_t {
  stripes,
  /// The target's adapter does so for aligned 64-bit integers, even those from its own host.
  adapter,
};

/// How many derived types a target remembers for each origin.
inline constexpr int layout_slots = 64;
/// What an origin may send to one target before it waits for an acknowledgement.
inline constexpr std::uint32_t most_unacknowledged_messages = 4096;
inline constexpr std::int64_t most_unacknowledged_bytes = 16 << 20;
/// The same while its lock may be waiting, since the target then stores what it gets.
inline constexpr std::int64_t most_bytes_behind_lock = 64 << 10;

/// A reply up to this size is read from the window at once, so an unlock need not wait for it.
inline constexpr std::int64_t largest_prompt_reply = 64 << 10;

struct Header {
  Verb verb{};
  Action action{};
  /// A datatype::Operation, a LockKind or an Atomicity.
  std::uint8_t variant = 0;
  /// In a request: acknowledge it. In a reply: everything up to `sequence` is done.
  bool acknowledges : 1 = false;
  /// Nothing was unacknowledged, so the origin is probably paying a round trip for it.
  bool starts_burst : 1 = false;
  bool is_derived : 1 = false;
  /// The sender's rank in the window.
  std::int32_t rank = 0;
  std::uint32_t sequence = 0;
  /// Of a predefined type, a layout's slot or a notification counter.
  std::int32_t index = 0;
  comm::Context window = 0;
  std::int64_t offset = 0;
  std::int64_t count = 0;

  LockKind lock_kind() const { return variant == 0 ? LockKind::shared : LockKind::exclusive; }
  Atomicity atomicity() const { return variant == 0 ? Atomicity::stripes : Atomicity::adapter; }
};
static_assert(sizeof(Header) == 40, "8 bytes of data must share a ring's cache line with it");

/// The answer to find_region. The range is empty if nothing is attached there.
struct RegionAnswer {
  Range range;
  std::uint64_t record_offset = 0;
  std::uint64_t serial = 0;
};

/// The same window on another rank.
class Destination {
 public:
  Destination(const Members &members, int rank)
      : window_(members.id), peer_(members.peer_of(rank)), own_rank_(members.rank) {}

  int peer() const { return peer_; }

  /// As transport::send().
  bool send(Header header, transport::Urgency urgency, const datatype::Buffer &data = {},
            transport::SendObserver *observer = nullptr, int granule = 1) const NEEDS_ENGINE_LOCK {
    header.window = window_;
    header.rank = own_rank_;
    transport::Envelope envelope(peer_, transport::Protocol::rma, urgency, header);
    envelope.granule = granule;
    envelope.is_data_kept = observer != nullptr;
    return transport::send(envelope, data, observer);
  }

 private:
  comm::Context window_;
  int peer_;
  int own_rank_;
};

inline std::string_view text_in(const transport::Fragment &fragment) {
  return {reinterpret_cast<const char *>(fragment.payload.data()), fragment.payload.size()};
}

}  // namespace transom::rma
