#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace transom::transport {

/// What UCX has chosen to reach a peer with.
struct NetworkDevice {
  /// Such as "mlx5_0:1" or "eth0". Empty if it is neither an RDMA adapter nor a socket.
  std::string name;
  bool is_adapter = false;

  bool operator==(const NetworkDevice &) const = default;
};

/// All that the network channel needs from UCX. It serves one thread at a time.
class Fabric {
 public:
  /// These run inside progress(), and may only connect and ask for a device.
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

  /// For a connected peer.
  virtual NetworkDevice device_to(int peer) const = 0;
};

/// Whether this host has an RDMA adapter.
bool is_adapter_present();
/// Loads UCX, or fails with the reason that it cannot. UCX picks its transports by how many
/// endpoints there may be.
std::unique_ptr<Fabric> open_ucx(Fabric::Listener &listener, int endpoints);
/// For transom-info.
std::string describe_ucx_support();

}  // namespace transom::transport
