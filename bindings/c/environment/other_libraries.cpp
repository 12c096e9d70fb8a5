#include "c/environment/other_libraries.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <string>
#include <vector>

#include "base/sites/modules.hpp"

namespace transom::shim {

void warn_of_other_mpi_libraries() {
  std::vector<std::string> candidates;
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *data) {
        if (sites::Module{.path = info->dlpi_name}.file_name().starts_with("libmpi")) {
          static_cast<std::vector<std::string> *>(data)->emplace_back(info->dlpi_name);
        }
        return 0;
      },
      &candidates);
  const std::string own =
      sites::module_of(reinterpret_cast<std::uintptr_t>(warn_of_other_mpi_libraries)).full_path();
  for (const std::string &path : candidates) {
    void *library = path != own ? dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library == nullptr) continue;
    const auto start = reinterpret_cast<std::uintptr_t>(dlsym(library, "PMPI_Init"));
    if (start != 0 && path == sites::module_of(start).full_path()) {
      std::fprintf(stderr,
                   "transom: this process has loaded two MPIs, %s and %s. Handles of one mean "
                   "nothing to the other. Build the program and its libraries with one MPI, or for "
                   "an interpreter use mpiexec --abi mpich or --abi openmpi.\n",
                   own.c_str(), path.c_str());
    }
    dlclose(library);
  }
}

}  // namespace transom::shim
