#pragma once

#include <fcntl.h>

#include <array>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"

namespace transom::launcher {

/// Both ends close on exec.
inline void make_pipe(FileDescriptor &reader, FileDescriptor &writer) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_system("create a pipe");
  reader = FileDescriptor(ends[0]);
  writer = FileDescriptor(ends[1]);
}

}  // namespace transom::launcher
