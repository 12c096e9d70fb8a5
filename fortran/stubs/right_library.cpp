#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "stubs/arguments.hpp"

namespace transom::fortran {

/// The stubs rely on how Transom numbers its handles, so no other libmpi_abi will do. They refer to
/// its extensions weakly, or the loader would stop first, with only a symbol's name.
[[gnu::constructor]] static void require_transom() {
  if (PMPIX_Error_unseen != nullptr) return;
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(PMPI_Init), &library);
  std::fprintf(stderr,
               "transom: this program uses Transom's Fortran library, but %s is another MPI. Take "
               "its folder off LD_LIBRARY_PATH, or start the program with Transom's mpiexec.\n",
               library.dli_fname);
  _exit(EXIT_FAILURE);
}

}  // namespace transom::fortran
