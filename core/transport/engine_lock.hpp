#pragma once

// The engine lock, and annotations by which Clang's -Wthread-safety checks its contract.
#if defined(__clang__)
#define TRANSOM_THREAD_SAFETY(attribute) __attribute__((attribute))
#else
#define TRANSOM_THREAD_SAFETY(attribute)
#endif

#define NEEDS_ENGINE_LOCK TRANSOM_THREAD_SAFETY(requires_capability(::transom::transport::engine))
/// The function takes the lock, or waits.
#define WITHOUT_ENGINE_LOCK TRANSOM_THREAD_SAFETY(locks_excluded(::transom::transport::engine))
#define GUARDED_BY_ENGINE_LOCK TRANSOM_THREAD_SAFETY(guarded_by(::transom::transport::engine))

namespace transom::transport {

/// Stands for the lock in those annotations.
inline struct TRANSOM_THREAD_SAFETY(capability("lock")) EngineCapability {
} engine;

/// Guards the engine and all state that its callbacks touch. It is not recursive. Releasing it
/// makes this process's sleeping threads check their conditions again.
class TRANSOM_THREAD_SAFETY(scoped_lockable) EngineLock {
 public:
  EngineLock() TRANSOM_THREAD_SAFETY(acquire_capability(engine));
  ~EngineLock() TRANSOM_THREAD_SAFETY(release_capability());
  EngineLock(const EngineLock &) = delete;
  EngineLock &operator=(const EngineLock &) = delete;
};

/// For code that runs under the lock where Clang cannot see that: a callback through a library or a
/// FunctionRef, and the engine's own loops, which take the bare mutex.
inline void assume_engine_lock() TRANSOM_THREAD_SAFETY(assert_capability(engine)) {}

}  // namespace transom::transport
