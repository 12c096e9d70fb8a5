#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "base/function_ref.hpp"
#include "transport/message.hpp"

// What travels between hosts: a header, and then frames that each hold one fragment.
namespace transom::transport {

enum class PacketKind : std::uint32_t { frames, ping, pong };

struct PacketHeader {
  /// The receiver's secret, which it gives only to its job and to connected ones.
  std::uint64_t token;
  /// The sender's job, or zero if that is the receiver's.
  std::uint64_t job;
  std::uint64_t sequence;
  std::int32_t source;
  PacketKind kind;
};

struct Frame {
  Protocol protocol;
  std::span<const std::byte> header;
  std::span<const std::byte> payload;
  bool is_last;
};

class Packet {
 public:
  static constexpr std::int64_t capacity = 255 << 10;

  void reset(const PacketHeader &header);
  /// How much payload a frame with this header could still have. It may be negative.
  std::int64_t room(std::size_t header_bytes) const;
  /// Returns where the payload goes.
  std::byte *append(const Envelope &envelope, std::int64_t payload_bytes, bool is_last);
  /// A last frame, whose payload stays where it is.
  void append_in_place(const Envelope &envelope, std::span<const std::byte> payload, bool is_last);

  /// What follows bytes() on the wire.
  std::span<const std::byte> tail() const { return tail_; }
  std::span<const std::byte> bytes() const {
    return {data_.get(), static_cast<std::size_t>(size_)};
  }

 private:
  std::unique_ptr<std::byte[]> data_ = std::make_unique_for_overwrite<std::byte[]>(capacity);
  std::int64_t size_ = 0;
  std::span<const std::byte> tail_;
};

/// Reads what follows a packet's header, and fails at the first malformed frame.
void for_each_frame(std::span<const std::byte> bytes, FunctionRef<void(const Frame &)> visit);

}  // namespace transom::transport
