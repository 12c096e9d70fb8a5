#pragma once

#include <memory>
#include <span>
#include <string>

#include "transport/network/fabric.hpp"
#include "transport/rdma.hpp"

namespace transom::transport {

/// One interface of UCX's lower layer, UCT. Its upper layer will not do: in UCX 1.13 a put there
/// ignores its caller's registration, and in any version the target's processor does the atomics
/// unless the adapter has more than the two that InfiniBand defines. One thread at a time.
class RdmaDevice {
 public:
  struct Traits {
    bool is_adapter = false;
    bool has_atomics = false;
    /// Up to this size, local memory is copied and so needs no registration.
    std::size_t most_copied_bytes = 0;
  };
  using OnFailure = void (*)(int peer, const char *cause);

  virtual ~RdmaDevice() = default;
  const Traits &traits() const { return traits_; }

  /// What the peer gives to connect(). Empty if no connection can be made.
  virtual std::string address_for(int peer) = 0;
  virtual bool connect(int peer, std::span<const std::byte> address) = 0;
  /// Registrations may outlive this.
  virtual void close_connections() = 0;

  /// Returns false if it cannot.
  virtual bool register_memory(std::span<std::byte> memory, void *&handle, std::string &key) = 0;
  virtual void deregister(void *handle) = 0;
  virtual rdma::RemoteKey unpack_key(std::span<const std::byte> packed) = 0;

  /// As rdma::start(). The handle may be null, and `hold` is dropped at the operation's end.
  virtual bool start(const rdma::WorkRequest &operation, void *handle, std::shared_ptr<void> hold,
                     rdma::Observer &observer) = 0;
  // As in rdma.hpp.
  virtual bool progress() NEEDS_ENGINE_LOCK = 0;
  virtual bool arm() = 0;
  virtual int event_descriptor() const = 0;

 protected:
  Traits traits_;
};

/// Null if that device cannot put and get. With `may_pretend`, a socket is replaced by the kernel's
/// copies between processes, which reach the virtual hosts of one machine and need nothing of the
/// target.
std::shared_ptr<RdmaDevice> open_rdma_device(const NetworkDevice &device, bool may_pretend,
                                             RdmaDevice::OnFailure on_failure);

}  // namespace transom::transport
