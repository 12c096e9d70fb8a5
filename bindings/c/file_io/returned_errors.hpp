#pragma once

#include <mpi.h>

#include <string>
#include <string_view>

// File calls return their errors by default, and many programs never look, or cannot.
namespace transom::shim {

/// A call is about to return this code, and no function of the program has been told.
void note_returned_file_error(MPI_File file, std::string_view function, int code,
                              std::string report, bool has_default_handler);
/// This thread has a newer error.
void forget_returned_file_error();

}  // namespace transom::shim
