#pragma once

#include <mpi.h>

// Call these from a catch block. They give the exception in flight to the error handler of the
// object, or of MPI_COMM_SELF if the handle is not live, and return the error code.
namespace transom::shim {

[[gnu::cold]] int report_error(const char *function, MPI_Comm comm) noexcept;
[[gnu::cold]] int report_error(const char *function, MPI_Win win) noexcept;
[[gnu::cold]] int report_error(const char *function, MPI_Session session) noexcept;
[[gnu::cold]] int report_error(const char *function, MPI_File file) noexcept;
/// For a call that is given the handler of the object that it was to make.
[[gnu::cold]] int report_error(const char *function, MPI_Errhandler errhandler) noexcept;

}  // namespace transom::shim
