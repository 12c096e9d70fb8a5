#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "rma/directory.hpp"
#include "rma/link.hpp"

namespace transom::rma {

/// An atomic whose accesses order nothing. The program's own synchronisation orders its epoch
/// calls; this only keeps a look from another thread well defined.
template <class Value>
class Relaxed {
 public:
  Relaxed() = default;
  operator Value() const { return value_.load(std::memory_order_relaxed); }
  void operator=(Value value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<Value> value_{};
};

/// Why an origin may access one target. Epochs that cover the whole window are kept in the window.
enum class Claim : std::uint8_t {
  none,
  /// In the group of MPI_Win_start, but its post has not been seen yet.
  awaiting_post,
  posted,
  /// A lock with MPI_MODE_NOCHECK.
  unchecked_lock,
  shared_lock,
  exclusive_lock,
};

/// What an origin knows of one rank of a window. The fast paths read the first cache line only.
struct alignas(cache_line) Target {
  /// The route used last. It is no_route while messages are unacknowledged, which keeps order.
  std::atomic<const Route *> route{&no_route};
  std::int64_t unit = 1;
  /// Null for a rank on another host.
  Control *control = nullptr;
  Relaxed<Claim> claim;
  /// The link has operations, or a refusal, that no flush has collected.
  std::atomic<bool> is_messaging{false};
  int peer = 0;
  std::int64_t size = 0;
  NotificationCounter *notifications = nullptr;
  int notification_count = 0;
  std::uint32_t window_id = 0;
  std::uint32_t starts = 0;

  // The engine lock guards the rest.
  /// MPI_Win_lock_all has sent its lock to this rank of another host.
  bool is_lazily_locked = false;
  bool is_listed = false;
  std::uint64_t permanent_offset = 0;
  std::shared_ptr<std::byte> control_view;
  std::shared_ptr<Link> link;
  std::unique_ptr<Directory> directory;

  bool is_open() const { return claim >= Claim::posted; }
  bool is_locked() const { return claim >= Claim::unchecked_lock; }
};

}  // namespace transom::rma
