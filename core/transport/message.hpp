#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "base/error.hpp"
#include "transport/engine_lock.hpp"

namespace transom::transport {

enum class Protocol : std::uint8_t { matching, rma, departure, rdma };
inline constexpr int protocol_count = static_cast<int>(Protocol::rdma) + 1;
inline constexpr std::size_t max_header_bytes = 96;
/// Data up to this size travels as one fragment.
inline constexpr std::int64_t undivided_bytes = 8 << 10;

enum class Urgency : std::uint8_t {
  /// Handled when the receiver next calls MPI.
  normal,
  /// Handled even if the receiver never calls MPI, provided that the sender waits or polls.
  urgent,
  /// Urgent, but may be held back and packed with others until the sender next waits or polls.
  deferred,
};

/// Where a message goes, and the header that each of its fragments carries.
struct Envelope {
  template <class Header>
  Envelope(int peer, Protocol protocol, Urgency urgency, const Header &header)
      : peer(peer),
        protocol(protocol),
        urgency(urgency),
        header(std::as_bytes(std::span(&header, 1))) {
    static_assert(std::is_trivially_copyable_v<Header> && sizeof(Header) <= max_header_bytes);
  }

  int peer;
  Protocol protocol;
  Urgency urgency;
  /// The data stays in place until the channel has taken the last fragment.
  bool is_data_kept = false;
  /// Payloads are cut only at multiples of this.
  int granule = 1;
  std::span<const std::byte> header;
};

/// A piece of a message. One sender's fragments arrive in order, and those of two of its messages
/// never interleave. The memory is lent for the length of the call that delivers it.
struct Fragment {
  int source;
  std::span<const std::byte> header;
  std::span<const std::byte> payload;
  /// Of the payload, within the message's data.
  std::int64_t offset;
  bool is_last;

  /// Reads the start of the header.
  template <class Header>
  Header header_as() const {
    if (header.size() < sizeof(Header))
      fail(ErrorClass::internal, "a message's header is cut short");
    Header copy;
    std::memcpy(&copy, header.data(), sizeof copy);
    return copy;
  }
};

/// Callbacks of the engine run with its lock held, on any thread, the progress thread too. They may
/// send. They must not wait or run the user's code, and an exception from one ends the job.
class Receiver {
 public:
  virtual void receive(const Fragment &fragment) NEEDS_ENGINE_LOCK = 0;

 protected:
  ~Receiver() = default;
};

/// A receiver sets this to end the current round of serving after its fragment, when a wait is
/// probably over. Looking at the next cell costs a cache miss, and its message may have to be
/// copied aside.
inline bool is_receiver_satisfied = false;

class SendObserver {
 public:
  /// The engine has finished reading the data of one message.
  virtual void on_sent() NEEDS_ENGINE_LOCK = 0;

 protected:
  ~SendObserver() = default;
};

}  // namespace transom::transport
