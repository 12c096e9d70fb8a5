#pragma once

#include <mpi.h>

#include <memory>
#include <variant>

namespace transom::shim {

template <class Handle>
struct AttributeCallbacks {
  /// May also be the constants for "no copy" (null) and "duplicate".
  int (*copy)(Handle, int, void *, void *, void *, int *);
  int (*erase)(Handle, int, void *, void *);
};

/// A key that the program made. It lasts until it is freed and no attribute uses it.
struct Keyval {
  using Callbacks = std::variant<AttributeCallbacks<MPI_Comm>, AttributeCallbacks<MPI_Datatype>,
                                 AttributeCallbacks<MPI_Win>>;

  Keyval(Callbacks callbacks, void *extra_state) : callbacks(callbacks), extra_state(extra_state) {}
  Keyval(const Keyval &) = delete;
  Keyval &operator=(const Keyval &) = delete;
  ~Keyval();

  int number = MPI_KEYVAL_INVALID;
  Callbacks callbacks;
  void *extra_state;
};

/// Fails unless the program made this key for objects of the handle's kind.
template <class Handle>
std::shared_ptr<Keyval> lookup_keyval(int number);

}  // namespace transom::shim
