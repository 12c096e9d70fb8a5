#pragma once

#include <cstdint>

#include "comm/context.hpp"
#include "transport/engine.hpp"

// The headers of the matching protocol. A short message is sent eagerly, with its data. A long or
// synchronous one goes by rendezvous: its data moves once a receive has matched it.
namespace transom::comm::wire {

enum class Kind : std::uint32_t {
  eager,
  /// An offer of a message. Its payload, if any, says where the receiver can read the data.
  request_to_send,
  /// For no bytes, it says that the receiver has all that it wants.
  clear_to_send,
  data,
  /// The sender cancels an offer. The answer, `retracted`, comes only if nothing had matched it.
  retract,
  retracted,
  /// The receiver holds too many early messages, and wants offers only until it says `resume`.
  pause,
  resume,
  /// A receiver that pulls much data does so in rounds. It asks the sender to start the next, whose
  /// wait then summons the receiver's progress thread if need be.
  round_over,
  next_round,
};

/// Starts every header, and is all of an eager message's.
struct Basic {
  Basic() = default;
  Basic(Kind kind, Context context = 0, int tag = 0, std::int64_t eager_bytes = 0)
      : kind_and_bytes(static_cast<std::uint32_t>(eager_bytes << 4) |
                       static_cast<std::uint32_t>(kind)),
        tag(tag),
        context(context) {}

  Kind kind() const { return static_cast<Kind>(kind_and_bytes & 15); }
  std::int64_t eager_bytes() const { return kind_and_bytes >> 4; }

  std::uint32_t kind_and_bytes;
  std::int32_t tag;
  Context context;
};
static_assert(sizeof(Basic) == 16, "32 bytes of data must share a cache line with the header");

struct Rendezvous {
  Basic basic;
  /// In a request to send, the message's length; in its answer, how much of it to send.
  std::int64_t bytes;
  std::uint32_t send_ticket;
  std::uint32_t receive_ticket;
};

inline void tell(int peer, transport::Urgency urgency, const Rendezvous &header,
                 const datatype::Buffer &payload = {}) NEEDS_ENGINE_LOCK {
  transport::send({peer, transport::Protocol::matching, urgency, header}, payload);
}

/// Fragments end at multiples of this, so that none splits an element that a Combiner reduces.
inline constexpr int granule = 32;

}  // namespace transom::comm::wire
