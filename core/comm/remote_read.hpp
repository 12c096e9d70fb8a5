#pragma once

#include <memory>
#include <span>
#include <string>

#include "datatype/buffer.hpp"
#include "transport/rdma.hpp"

// A request to send may say where its data lies. Between hosts that is an address and a key, and
// the receiver reads it by RDMA. On a host it is a SharedLocation.
namespace transom::comm {

/// A send's data, for as long as its receiver may read it.
struct ReadableData {
  /// Null if the data must be sent in messages.
  std::shared_ptr<void> hold;
  /// What the receiver needs to read it.
  std::string location;
};

ReadableData make_readable(int peer, const datatype::Buffer &data) NEEDS_ENGINE_LOCK;

/// Fills `to` by RDMA. Returns true if that is done already, and then does not call the observer.
bool start_remote_read(int peer, std::span<const std::byte> location, std::span<std::byte> to,
                       transport::rdma::Observer &observer) NEEDS_ENGINE_LOCK;

}  // namespace transom::comm
