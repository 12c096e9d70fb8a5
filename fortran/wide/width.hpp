#pragma once

#include <cstdint>

// mpif.h declares no interfaces, so its calls have the same symbols whether or not the program was
// compiled with -fdefault-integer-8. The width is therefore one for the process, found at load.
namespace transom::fortran {

/// Whether INTEGER and LOGICAL have 8 bytes in calls through mpif.h and the module mpi.
[[gnu::visibility("hidden")]] extern bool has_wide_integers;

/// A default INTEGER or LOGICAL of either width, for the calls whose speed does not matter.
struct DefaultInteger;

inline std::int64_t load(const DefaultInteger *array, std::int64_t index = 0) {
  if (has_wide_integers) return reinterpret_cast<const std::int64_t *>(array)[index];
  return reinterpret_cast<const int *>(array)[index];
}

inline void store(DefaultInteger *variable, std::int64_t value) {
  if (has_wide_integers)
    *reinterpret_cast<std::int64_t *>(variable) = value;
  else
    *reinterpret_cast<int *>(variable) = static_cast<int>(value);
}

}  // namespace transom::fortran
