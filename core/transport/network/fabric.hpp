#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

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
  /// Returns true if the bytes are no longer needed.
  virtual bool send(int peer, std::span<const std::byte> bytes, void *ticket) = 0;
  /// Returns true if anything happened.
  virtual bool progress() = 0;
  /// Returns a descriptor that becomes readable when progress() has work, or -1 if it has already.
  virtual int arm() = 0;
};

/// Loads UCX, or fails with the reason that it cannot.
std::unique_ptr<Fabric> open_ucx(Fabric::Listener &listener);

}  // namespace transom::transport
