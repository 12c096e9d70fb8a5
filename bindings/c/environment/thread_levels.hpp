#pragma once

#include <mpi.h>

#include <array>

namespace transom::shim {

struct ThreadLevel {
  int value;
  const char *name;
};

/// In rising order. The library is equally safe at each.
inline constexpr std::array<ThreadLevel, 4> thread_levels{{
    {MPI_THREAD_SINGLE, "MPI_THREAD_SINGLE"},
    {MPI_THREAD_FUNNELED, "MPI_THREAD_FUNNELED"},
    {MPI_THREAD_SERIALIZED, "MPI_THREAD_SERIALIZED"},
    {MPI_THREAD_MULTIPLE, "MPI_THREAD_MULTIPLE"},
}};

/// The lowest level that is at least the one required, or else the highest.
inline ThreadLevel granted_thread_level(int required) {
  for (const ThreadLevel level : thread_levels) {
    if (level.value >= required) return level;
  }
  return thread_levels.back();
}

}  // namespace transom::shim
