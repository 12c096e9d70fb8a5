#pragma once

#include <mpi.h>

// This library exports the names that libmpi_abi has, so it reaches that one through pointers. The
// generated standard.hpp makes each MPI_ and PMPI_ name a macro for such a pointer.
namespace transom::foreign {

/// Any function of the program's.
using Procedure = void();

/// A function of libmpi_abi itself, past any tool.
void *find_unobserved(const char *name);

}  // namespace transom::foreign

#define TRANSOM_UNOBSERVED(name)                                            \
  ([] {                                                                     \
    static void *const function = transom::foreign::find_unobserved(#name); \
    return reinterpret_cast<decltype(name) *>(function);                    \
  }())

#define TRANSOM_VISIBLE __attribute__((visibility("default")))

/// Exports a function under a name that mpi.h has declared with other types.
#define TRANSOM_EXPORT(function, symbol)                           \
  extern "C" decltype(function) exported_##symbol __asm__(#symbol) \
      __attribute__((alias(#function), visibility("default")))
