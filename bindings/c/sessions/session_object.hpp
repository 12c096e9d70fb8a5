#pragma once

#include <memory>

#include "c/groups/group_object.hpp"
#include "c/handles.hpp"

namespace transom::shim {

struct SessionObject {
  /// Null means MPI_ERRORS_ARE_FATAL.
  std::shared_ptr<ErrhandlerObject> errhandler;
  int thread_level = MPI_THREAD_MULTIPLE;
  /// The session's groups and communicators share it.
  SessionBuffer send_buffer;
};

}  // namespace transom::shim
