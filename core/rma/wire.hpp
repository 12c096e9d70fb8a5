#pragma once

#include <cstdint>

#include "rma/control.hpp"
#include "rma/transfer.hpp"
#include "transport/engine.hpp"

// The protocol of the messaged route.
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
  borrow,
  give_back,
  // From an origin to a target, at once.
  find_region,
  // From a target to an origin.
  acknowledgement,
  fetched,
  refusal,
  lent,
  taken_back,
  region,
  post,
  // Between equals.
  barrier,
};

/// How many derived types a target remembers for each origin.
inline constexpr std::uint32_t layout_slots = 64;
/// What an origin may send to one target before it waits for an acknowledgement.
inline constexpr std::uint32_t most_unacknowledged_messages = 4096;
inline constexpr std::int64_t most_unacknowledged_bytes = 16 << 20;
/// The same while its lock may be waiting, since the target then stores what it gets.
inline constexpr std::int64_t most_bytes_behind_lock = 64 << 10;

/// A reply up to this size is read from the window at once, so an unlock need not wait for it.
inline constexpr std::int64_t largest_prompt_reply = 64 << 10;

/// With 8 bytes of data it fills one cache line of a ring.
struct Header {
  Verb verb{};
  Action action{};
  /// A datatype::Operation or a LockKind.
  std::uint8_t variant = 0;
  /// In a request: acknowledge it. In a reply: everything up to `sequence` is done.
  bool acknowledges : 1 = false;
  /// Nothing was unacknowledged, so the origin is probably paying a round trip for it.
  bool starts_burst : 1 = false;
  bool is_derived : 1 = false;
  /// A shared lock that may pass the queue if it waits long.
  bool may_overtake : 1 = false;
  /// The receiver's number for the window, and the sender's rank in it.
  std::uint32_t window = 0;
  std::int32_t rank = 0;
  std::uint32_t sequence = 0;
  /// Of a predefined type, a layout's slot, a notification counter, a loan's ticket or a barrier's
  /// round.
  std::int64_t index = 0;
  std::int64_t offset = 0;
  std::int64_t count = 0;
};

/// The answer to find_region. The range is empty if nothing is attached there.
struct RegionAnswer {
  Range range;
  std::uint64_t record_offset = 0;
  std::uint64_t serial = 0;
};

/// How to reach the same window on another rank.
struct Address {
  int peer = 0;
  std::uint32_t window = 0;
  int own_rank = 0;

  /// Needs the engine lock. As transport::send().
  bool send(Header header, transport::Urgency urgency, const datatype::Buffer &data = {},
            transport::SendObserver *observer = nullptr, int granule = 1) const {
    header.window = window;
    header.rank = own_rank;
    transport::Envelope envelope(peer, transport::Protocol::rma, urgency, header);
    envelope.granule = granule;
    envelope.is_data_kept = observer != nullptr;
    return transport::send(envelope, data, observer);
  }
};

}  // namespace transom::rma
