#pragma once

#include <memory>

#include "c/handles.hpp"

namespace transom::shim {

struct SessionObject {
  /// Null means MPI_ERRORS_ARE_FATAL.
  std::shared_ptr<ErrhandlerObject> errhandler;
  int thread_level = MPI_THREAD_MULTIPLE;
  /// What MPI_Session_attach_buffer keeps. It ends with the session.
  std::shared_ptr<void> send_buffer;
};

}  // namespace transom::shim
