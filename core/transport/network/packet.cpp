#include "transport/network/packet.hpp"

#include <cstring>

namespace transom::transport {
namespace {

struct FramePrefix {
  std::uint32_t payload_bytes;
  std::uint8_t protocol;
  std::uint8_t is_last;
  std::uint16_t header_bytes;
};

}  // namespace

void Packet::reset(const PacketHeader &header) {
  std::memcpy(data_.get(), &header, sizeof header);
  size_ = sizeof header;
  tail_ = {};
}

std::int64_t Packet::room(std::size_t header_bytes) const {
  return capacity - size_ - static_cast<std::int64_t>(sizeof(FramePrefix) + header_bytes);
}

std::byte *Packet::append(const Envelope &envelope, std::int64_t payload_bytes, bool is_last) {
  const FramePrefix prefix{static_cast<std::uint32_t>(payload_bytes),
                           static_cast<std::uint8_t>(envelope.protocol), is_last,
                           static_cast<std::uint16_t>(envelope.header.size())};
  std::byte *start = data_.get() + size_;
  std::memcpy(start, &prefix, sizeof prefix);
  std::memcpy(start + sizeof prefix, envelope.header.data(), prefix.header_bytes);
  std::byte *payload = start + sizeof prefix + prefix.header_bytes;
  size_ = payload + payload_bytes - data_.get();
  return payload;
}

void Packet::append_in_place(const Envelope &envelope, std::span<const std::byte> payload,
                             bool is_last) {
  size_ = append(envelope, std::ssize(payload), is_last) - data_.get();
  tail_ = payload;
}

void for_each_frame(std::span<const std::byte> bytes, FunctionRef<void(const Frame &)> visit) {
  const auto take = [&](std::size_t count) {
    if (count > bytes.size()) fail(ErrorClass::internal, "a packet ends inside a frame");
    const auto taken = bytes.first(count);
    bytes = bytes.subspan(count);
    return taken;
  };
  while (!bytes.empty()) {
    FramePrefix prefix{};
    std::memcpy(&prefix, take(sizeof prefix).data(), sizeof prefix);
    if (prefix.protocol >= protocol_count || prefix.header_bytes > max_header_bytes) {
      fail(ErrorClass::internal, "a packet holds a frame of no known protocol");
    }
    const auto header = take(prefix.header_bytes);
    visit({static_cast<Protocol>(prefix.protocol), header, take(prefix.payload_bytes),
           prefix.is_last != 0});
  }
}

}  // namespace transom::transport
