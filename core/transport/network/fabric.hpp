#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "transport/rdma.hpp"

namespace transom::transport {

/// All that the network channel needs from UCX. It serves one thread at a time.
class Fabric {
 public:
  /// These run inside progress(), and must not call the fabric.
  class Listener {
   public:
    /// Packets may arrive out of order, and from anybody.
    virtual void on_packet(std::span<const std::byte> bytes) = 0;
    /// The packet that send() did not finish at once has left.
    virtual void on_sent(void *ticket) = 0;
    virtual void on_failure(int peer, const char *cause) = 0;

   protected:
    ~Listener() = default;
  };

  virtual ~Fabric() = default;

  virtual std::string address() const = 0;
  virtual void connect(int peer, std::string_view address) = 0;
  /// What was sent still arrives, and a failure is no longer reported.
  virtual void disconnect(int /*peer*/) {}
  /// The two parts arrive as one packet. Returns true if they are no longer needed.
  virtual bool send(int peer, std::span<const std::byte> bytes, std::span<const std::byte> tail,
                    void *ticket) = 0;
  /// Returns true if anything happened.
  virtual bool progress() = 0;
  /// Returns a descriptor that becomes readable when progress() has work, or -1 if it has already.
  virtual int arm() = 0;

  /// Whether this end can take part in remote copies.
  virtual bool offers_rdma() const = 0;
  /// Whether hardware would make them, for a connected peer.
  virtual bool has_rdma_device_to(int peer) const = 0;
  /// This alone may be called by a listener.
  virtual std::unique_ptr<Registration> register_memory(std::span<std::byte> memory,
                                                        Reach reach) = 0;
  virtual void copy(const RemoteCopy &copy) = 0;
};

/// Loads UCX, or fails with the reason that it cannot.
std::unique_ptr<Fabric> open_ucx(Fabric::Listener &listener);
/// For transom-info.
std::string describe_ucx_support();

}  // namespace transom::transport
