#pragma once

#include <memory>
#include <span>
#include <string>

#include "datatype/buffer.hpp"
#include "transport/rdma.hpp"

// Rendezvous with no copy. The request to send carries the address and key of the data, and the
// receiver reads it by RDMA.
namespace transom::comm {

/// A send's data, for as long as its receiver may read it.
struct ReadableData {
  /// Null if the data must be sent in messages.
  std::shared_ptr<transport::rdma::Registration> registration;
  /// What the receiver needs to read it.
  std::string location;
};

ReadableData make_readable(int peer, const datatype::Buffer &data) NEEDS_ENGINE_LOCK;

/// Fills `to`. Returns true if that is done already, and then does not call the observer.
bool start_remote_read(int peer, std::span<const std::byte> location, std::span<std::byte> to,
                       transport::rdma::Observer &observer) NEEDS_ENGINE_LOCK;

}  // namespace transom::comm
