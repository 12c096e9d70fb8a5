#include "harness.h"

/* Programs look for vendors' names in it, and then work around those vendors' faults. */
SCENARIO(library_version_names_only_transom, ONCE | PROMISE) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  const size_t name = strlen("Transom ");
  int length;
  MPI_Get_library_version(version, &length);
  CHECK(strncmp(version, "Transom ", name) == 0);
  CHECK_EQUAL(name + strspn(version + name, "0123456789."), length);
}
