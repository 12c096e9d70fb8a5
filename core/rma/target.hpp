#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "rma/directory.hpp"
#include "rma/epoch_state.hpp"
#include "rma/routes/link.hpp"
#include "rma/routes/rdma_link.hpp"

namespace transom::rma {

class Route;

/// What the routes keep for one target. Each part is made on first use, and stays.
struct RouteState {
  std::unique_ptr<Directory> directory;
  std::shared_ptr<Link> link;
  std::unique_ptr<RdmaLink> rdma_link;
  /// It is in the window's list of targets with outstanding operations.
  bool is_listed = false;
};

/// What an origin knows of one rank of a window.
struct alignas(cache_line) Target {
  /// The span used last. It is no_span while messages are unacknowledged, which keeps order.
  std::atomic<const MappedSpan *> span{&no_span};
  std::int64_t unit = 1;
  /// Null unless it is a neighbour.
  Control *control = nullptr;
  int rank = -1;
  Relaxed<Claim> claim;
  /// It has operations, or a refusal, that no flush has collected.
  std::atomic<bool> is_outstanding{false};
  /// Among the neighbours.
  std::uint16_t index = 0;
  /// Stands for the thread that took its lock.
  Relaxed<const void *> locker;
  std::uint32_t starts = 0;
  /// Those that came as messages.
  std::atomic<std::uint32_t> posts{0};
  Route *route = nullptr;

  RouteState &state() NEEDS_ENGINE_LOCK {
    if (!route_state) route_state = std::make_unique<RouteState>();
    return *route_state;
  }
  std::unique_ptr<RouteState> route_state GUARDED_BY_ENGINE_LOCK;
};
static_assert(sizeof(Target) == cache_line);

}  // namespace transom::rma
