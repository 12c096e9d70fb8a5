#pragma once

namespace transom::shim {

/// Says so on stderr if the process has loaded another MPI. That is no error yet, since the
/// program may never call it.
void warn_of_other_mpi_libraries();

}  // namespace transom::shim
