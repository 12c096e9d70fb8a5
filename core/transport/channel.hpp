#pragma once

#include <cstdint>

#include "datatype/buffer.hpp"
#include "transport/message.hpp"

namespace transom::transport {

/// Carries fragments to some of the peers, reliably and in order. The engine's lock is held for
/// every call.
class Channel {
 public:
  virtual ~Channel() = default;

  /// Sends the packed data from `offset` on, as far as there is room, and advances `offset`.
  /// Returns true once the last fragment has been taken, and the data is no longer needed.
  virtual bool send(const Envelope &envelope, const datatype::Buffer &data,
                    std::int64_t &offset) = 0;

  /// The engine has begun, or has ceased, to hold messages for which this peer has no room.
  virtual void set_blocked(int /*peer*/, bool /*is_blocked*/) {}

  /// Passes what has arrived to deliver(). Returns true if there was anything.
  virtual bool poll() = 0;
};

/// Gives a fragment to the receiver of its protocol.
void deliver(Protocol protocol, const Fragment &fragment) NEEDS_ENGINE_LOCK;

}  // namespace transom::transport
