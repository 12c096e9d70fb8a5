#include "wide/width.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>

// Every program unit that has mpif.h or the module mpi declares these two common blocks. The first
// has 8 bytes if its integers are wide, the second if they are narrow, and the other one has 4.
// The linker gives each block the largest size that any unit asks for.
extern "C" {
[[gnu::weak]] extern char transom_wide_, transom_narrow_;
}

namespace transom::fortran {
namespace {

bool has_eight_bytes(const char *block) {
  Dl_info object;
  void *symbol = nullptr;
  return block != nullptr && dladdr1(block, &object, &symbol, RTLD_DL_SYMENT) != 0 &&
         symbol != nullptr && static_cast<const ElfW(Sym) *>(symbol)->st_size == 8;
}

bool find_width() {
  const bool is_wide = has_eight_bytes(&transom_wide_);
  if (is_wide && has_eight_bytes(&transom_narrow_)) {
    std::fputs(
        "Transom: some of this program's Fortran files that use MPI were compiled with "
        "-fdefault-integer-8, and some without it. Compile them all alike.\n",
        stderr);
    std::_Exit(EXIT_FAILURE);
  }
  return is_wide;
}

}  // namespace

bool has_wide_integers = find_width();

}  // namespace transom::fortran
