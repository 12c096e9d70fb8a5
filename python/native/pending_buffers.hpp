#pragma once

#include <vector>

#include "objects.hpp"

namespace transom::python {

// The buffers of a window's operations, each kept alive until a synchronisation completes it.
class PendingBuffers {
 public:
  PendingBuffers() = default;
  PendingBuffers(const PendingBuffers &) = delete;
  ~PendingBuffers() { release_all(now()); }

  // Shared by all the objects that have this window's handle.
  static PendingBuffers &of(PyObject *window) {
    PendingBuffers *pending = object_of(window).pending;
    return pending != nullptr ? *pending : attach(window);
  }

  // After the window is freed.
  static void forget(void *handle);

  // Call this once MPI has accepted the operation, and so the rank.
  void keep(int rank, PyObject *owner);

  // Another thread may start an operation while a synchronisation is under way. So each takes the
  // time first, and then releases only what was kept before.
  static std::uint64_t now() { return clock_; }
  void release(int rank, std::uint64_t until);
  void release_all(std::uint64_t until);

 private:
  struct Entry {
    PyObject *owner;
    std::uint64_t time;
  };
  struct Queue {
    std::vector<Entry> entries;
    bool is_listed = false;
  };

  static PendingBuffers &attach(PyObject *window);

  std::vector<Queue> queues_;  // by target
  std::vector<int> listed_;    // the targets that may have entries
  static inline std::uint64_t clock_ = 0;
};

}  // namespace transom::python
