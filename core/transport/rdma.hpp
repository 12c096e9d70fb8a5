#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "transport/engine_lock.hpp"

// Reading and writing the memory of the job's other hosts, on connections of its own. Nothing
// orders these operations against messages, nor puts and gets against each other.
namespace transom::transport::rdma {

using RemoteKey = std::uint64_t;

/// Memory that other ranks can reach for as long as this lives.
class Registration {
 public:
  virtual ~Registration() = default;
  /// What another rank gives to unpack_key().
  virtual const std::string &packed_key() const = 0;
  /// Whether the program has put other pages at these addresses since.
  virtual bool is_stale() const = 0;
};

struct WorkRequest {
  enum class Kind : std::uint8_t { put, get, fetch_add, compare_swap, flush };

  Kind kind;
  int peer = 0;
  /// Any memory. It is registered, or copied, as costs less.
  std::span<std::byte> local{};
  /// For a flush, the address and the key are those of the last write.
  std::uint64_t remote_address = 0;
  RemoteKey key = 0;
  // For the atomics, which work on aligned 64-bit words in the order of their start.
  std::uint64_t operand = 0;
  std::uint64_t expected = 0;
  std::uint64_t *old_value = nullptr;

  bool may_write() const {
    return kind == Kind::put || kind == Kind::compare_swap ||
           (kind == Kind::fetch_add && operand != 0);
  }
};

class Observer {
 public:
  /// A callback of the engine, as in message.hpp. The end of a put says that its buffer is free,
  /// and that of a flush that all earlier writes are in memory.
  virtual void on_done() NEEDS_ENGINE_LOCK = 0;

 protected:
  ~Observer() = default;
};

/// If not, nothing else here is of any use.
bool may_have_adapter();
/// The shortest put or get on this peer that uses RDMA. It may be INT64_MAX.
std::int64_t least_bytes(int peer) NEEDS_ENGINE_LOCK;
/// Whether the adapter that leads to this peer has atomics. They then reach this host's ranks too.
bool offers_atomics(int peer) NEEDS_ENGINE_LOCK;

/// Greets the peer, once. The outcome is known before the answer to any later message arrives.
void connect(int peer) NEEDS_ENGINE_LOCK;
bool is_connected(int peer) NEEDS_ENGINE_LOCK;
bool has_failed_to_connect(int peer) NEEDS_ENGINE_LOCK;

/// Whether a peer has needed a device, and one could be opened.
bool has_device() NEEDS_ENGINE_LOCK;
/// Whether `ulimit -l` would let this much be registered, if nothing else were.
bool is_within_pin_limit(std::uint64_t bytes);
/// For a window. Both of these give null if the memory cannot be registered, as past `ulimit -l`.
std::shared_ptr<Registration> register_for_others(std::span<std::byte> memory) NEEDS_ENGINE_LOCK;
/// For one transfer. The registration comes from a cache, and goes back there.
std::shared_ptr<Registration> register_briefly(std::span<std::byte> memory) NEEDS_ENGINE_LOCK;
/// Changes whenever any registration may have become stale.
std::uint64_t count_replacements();
RemoteKey unpack_key(std::span<const std::byte> packed) NEEDS_ENGINE_LOCK;

/// On a connected peer. Returns true if the operation has ended, and then does not call the
/// observer.
bool start(const WorkRequest &operation, Observer &observer) NEEDS_ENGINE_LOCK;

// For the engine.
void start_listening();
/// Returns true if anything happened.
bool progress() NEEDS_ENGINE_LOCK;
/// Returns false if progress() has work. Otherwise event_descriptor() becomes readable once it has.
bool arm() NEEDS_ENGINE_LOCK;
/// Negative if there is none.
int event_descriptor() NEEDS_ENGINE_LOCK;
void stop();

}  // namespace transom::transport::rdma
