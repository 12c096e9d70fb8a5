#include "comm/remote_read.hpp"

#include <cstring>

#include "base/error.hpp"
#include "base/mapping.hpp"
#include "comm/shared_send.hpp"
#include "memory/watch.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

namespace rdma = transport::rdma;

/// Less is quicker to copy. The larger size holds where each send must register its data anew.
constexpr std::int64_t least_read_bytes = 16 << 10;
constexpr std::int64_t least_uncached_read_bytes = 256 << 10;

}  // namespace

ReadableData make_readable(int peer, const datatype::Buffer &data) {
  if (transport::is_on_this_host(peer)) {
    auto send = SharedSend::of(data);
    if (!send) return {};
    const SharedLocation location = send->location();
    return {std::move(send), {reinterpret_cast<const char *>(&location), sizeof location}};
  }
  const std::int64_t bytes = data.bytes();
  if (!rdma::may_have_adapter() || !data.type->is_dense() || bytes < least_read_bytes ||
      bytes < rdma::least_bytes(peer) ||
      (bytes < least_uncached_read_bytes && !memory::Watch::is_possible())) {
    return {};
  }
  // The first long message goes by copying, and makes the connection for the next.
  rdma::connect(peer);
  if (!rdma::is_connected(peer)) return {};
  auto registration = rdma::register_briefly({data.address, static_cast<std::size_t>(bytes)});
  if (!registration) return {};
  const std::uint64_t address = transom::address_of(data.address);
  std::string location(reinterpret_cast<const char *>(&address), sizeof address);
  location += registration->packed_key();
  return {std::move(registration), std::move(location)};
}

bool start_remote_read(int peer, std::span<const std::byte> location, std::span<std::byte> to,
                       rdma::Observer &observer) {
  std::uint64_t address = 0;
  if (location.size() < sizeof address || !rdma::is_connected(peer))
    fail(ErrorClass::internal, "rank ", peer, " offers data that cannot be read");
  std::memcpy(&address, location.data(), sizeof address);
  return rdma::start({.kind = rdma::WorkRequest::Kind::get,
                      .peer = peer,
                      .local = to,
                      .remote_address = address,
                      .key = rdma::unpack_key(location.subspan(sizeof address))},
                     observer);
}

}  // namespace transom::comm
