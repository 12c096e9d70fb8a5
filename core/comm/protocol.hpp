#pragma once

#include <atomic>
#include <cstdint>

#include "comm/matching.hpp"
#include "transport/engine_lock.hpp"

// What the rest of this folder asks of the matching protocol, besides Send and Receive.
namespace transom::comm {

void start_protocol();
/// The number may have been another process's before.
void add_foreign_peer(int peer) NEEDS_ENGINE_LOCK;

/// Drops the eager messages that wait in a context, and then its queues.
void close_context(Context context) NEEDS_ENGINE_LOCK;

/// Grows whenever a message joins a queue, which is when a probe must look again.
inline std::atomic<std::uint64_t> arrival_count{0};

}  // namespace transom::comm
