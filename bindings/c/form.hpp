#pragma once

#include <mpi.h>

namespace transom::shim {

/// Which of its three forms a send or a collective was called in. One function implements all.
struct Form {
  /// Receives the new request. Null in the blocking form.
  MPI_Request *request = nullptr;
  bool is_persistent = false;

  bool is_blocking() const { return request == nullptr; }
};

}  // namespace transom::shim
