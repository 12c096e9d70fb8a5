#pragma once

#include <cstdint>

#include "errors.hpp"

// When a call gives up the global interpreter lock, and how Ctrl-C ends one that never returns.
namespace transom::python {

// Reduction operators written in Python. MPI may run one on any thread while it holds a lock of its
// own, so as long as one exists no call may wait for that lock with the interpreter's in hand.
inline int python_operator_count = 0;

// For a call that never waits for another process, but copies `bytes`.
inline bool is_slow(std::int64_t bytes = 0) {
  constexpr std::int64_t long_copy = 64 * 1024;
  return python_operator_count > 0 || bytes >= long_copy;
}

// For a call that polls, and never waits: it yields only if there is a thread to yield to.
inline bool has_company() {
  const PyThreadState *thread = PyThreadState_Get();
  return python_operator_count > 0 || thread->next != nullptr || thread->prev != nullptr;
}

class ReleasedGil {
 public:
  explicit ReleasedGil(bool is_wanted) : thread_(is_wanted ? release() : nullptr) {}
  ReleasedGil(const ReleasedGil &) = delete;
  ~ReleasedGil() {
    if (thread_ != nullptr) reacquire(thread_);
  }

 protected:
  static PyThreadState *release();
  static void reacquire(PyThreadState *thread);

  PyThreadState *thread_;
};

// For a call with a fast path, which never waits. The library says when the call leaves that path.
class GilUntilWait : ReleasedGil {
 public:
  explicit GilUntilWait(std::int64_t bytes) : ReleasedGil(!is_hooked_ || is_slow(bytes)) {
    if (thread_ == nullptr) holder_ = this;
  }
  ~GilUntilWait() { holder_ = nullptr; }

  // Another MPI library has no hook, and then every such call gives up the lock at once.
  static void install_hook();

 private:
  static inline bool is_hooked_ = false;
  [[gnu::tls_model("initial-exec")]] static inline thread_local GilUntilWait *holder_ = nullptr;
};

// Python handles a signal only between its own instructions. After this, called on the main
// thread, SIGINT kills a process whose main thread stays inside one MPI call for another second.
void end_blocked_calls_on_interrupt();

}  // namespace transom::python
