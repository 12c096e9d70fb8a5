#pragma once

#include <mpi.h>

namespace transom::fortran {

/// Throws an error that only the Fortran layer can see, such as a count beyond an array section.
[[noreturn, gnu::format(printf, 2, 3)]] void refuse(int error_class, const char *format, ...);

/// Throws the outcome of a failed call to C, whose error handler has already run.
void check(int outcome);

/// Call these from a catch block. They give the exception in flight to the object's error handler
/// and return the error code.
[[gnu::cold]] int report(const char *function, MPI_Comm comm) noexcept;
[[gnu::cold]] int report(const char *function, MPI_Win win) noexcept;
[[gnu::cold]] int report(const char *function, MPI_Session session) noexcept;
[[gnu::cold]] int report(const char *function, MPI_File file) noexcept;

}  // namespace transom::fortran
