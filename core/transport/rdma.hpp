#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

// Copies that the network makes between the memories of two hosts. All of it needs the engine lock.
namespace transom::transport {

/// Memory that the network may reach for as long as this lives.
class Registration {
 public:
  virtual ~Registration() = default;
  /// What another rank needs to reach it.
  virtual std::string key() const = 0;
};

/// What a registration allows.
enum class Reach : std::uint8_t { read_here, write_here, read_from_afar, write_from_afar };

class CopyObserver {
 public:
  /// The bytes are in place at their destination. A callback of the engine, as in message.hpp.
  virtual void on_copied() = 0;

 protected:
  ~CopyObserver() = default;
};

struct RemoteCopy {
  int peer;
  bool is_put;
  std::span<std::byte> local;
  const Registration *local_registration;
  std::uint64_t remote_address;
  std::string remote_key;
  CopyObserver *observer;
};

/// Whether TRANSOM_RDMA and the hardware allow such copies with this peer.
bool has_rdma_to(int peer);
/// Null if the memory cannot be registered, as when `ulimit -l` is reached.
std::unique_ptr<Registration> register_memory(std::span<std::byte> memory, Reach reach);
/// The copy starts once the engine's current round of progress is over.
void start_copy(RemoteCopy copy);

}  // namespace transom::transport
