# find_package(Transom) gives Transom::mpi and Transom::mpiexec, and Transom::fortran if it was built.
include("${CMAKE_CURRENT_LIST_DIR}/TransomTargets.cmake")
