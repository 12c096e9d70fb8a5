#pragma once

#include <atomic>
#include <cstdint>

#include "memory/watch.hpp"
#include "transport/engine_lock.hpp"

// A key leads to pages, not to addresses. Once the program has replaced such pages, this rank must
// have the key back before it does anything that lets another rank go on. A plain store can do
// that, so the very call that replaces the pages waits for the key. MPI's calls check again, for
// the changes that no hook could wait for.
namespace transom::transport {

class KeyIssuer {
 public:
  /// Asks for its stale keys. Returns true once none is out.
  virtual bool recall_stale_keys() NEEDS_ENGINE_LOCK = 0;

 protected:
  ~KeyIssuer() = default;
};

void add_key_issuer(KeyIssuer &issuer) NEEDS_ENGINE_LOCK;
void remove_key_issuer(KeyIssuer &issuer) NEEDS_ENGINE_LOCK;

inline std::atomic<std::uint64_t> invalidations_dealt_with{0};

inline bool may_have_stale_keys() {
  return memory::Watch::count_invalidations() != invalidations_dealt_with;
}

/// Serves the channels until every stale key is back. Not for a callback of the engine.
void await_stale_keys() NEEDS_ENGINE_LOCK;

inline void renew_keys_under_lock() NEEDS_ENGINE_LOCK {
  if (may_have_stale_keys()) [[unlikely]]
    await_stale_keys();
}

inline void renew_keys() WITHOUT_ENGINE_LOCK {
  if (!may_have_stale_keys()) [[likely]]
    return;
  const EngineLock lock;
  await_stale_keys();
}

}  // namespace transom::transport
