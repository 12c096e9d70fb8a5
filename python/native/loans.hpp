#pragma once

#include <map>
#include <vector>

#include "bytes.hpp"
#include "objects.hpp"

namespace transom::python {

// The buffers that MPI may use on behalf of one handle, which therefore stay alive.
class Loans {
 public:
  // Shared by all the objects that have the handle, and gone when it is freed.
  static Loans &of(py::handle object) {
    Loans *loans = object_of(object).loans;
    return loans != nullptr ? *loans : attach(object);
  }
  static Loans &of_process();

  // Memory that is in use until it is given back, or for as long as the handle.
  void lend(const Bytes &bytes, py::handle given);
  void give_back(void *address) { lent_.extract(address); }
  // Gives back a send buffer: as the object that was attached, unless another language did that.
  py::object detached(void *address, std::int64_t size);

  // The buffer of an operation that MPI has accepted, which a later call completes.
  void keep(int rank, py::handle owner);

  // Another thread may start an operation while that call is under way. So each takes the time
  // first, and then releases only what was kept before.
  static std::uint64_t now() { return clock_; }
  void release(int rank, std::uint64_t until);
  void release_all(std::uint64_t until);

 private:
  struct Entry {
    py::object owner;
    std::uint64_t time;
  };
  struct Queue {
    std::vector<Entry> entries;
    bool is_listed = false;
  };

  static Loans &attach(py::handle object);

  std::map<void *, py::tuple> lent_;
  std::vector<Queue> queues_;  // by target
  std::vector<int> listed_;    // the targets that may have entries
  static inline std::uint64_t clock_ = 0;
};

// A buffer of a window's memory, which stays valid after the window is freed.
py::object view_of_window(py::handle window, std::uintptr_t address, std::int64_t size);

}  // namespace transom::python
