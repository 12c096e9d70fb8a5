#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "standard.hpp"

namespace transom::foreign {
namespace {

void *library = nullptr;

void *or_exit(void *result) {
  if (result != nullptr) return result;
  std::fprintf(stderr, "transom: %s\n", dlerror());
  _exit(EXIT_FAILURE);
}

std::string own_folder() {
  Dl_info self{};
  dladdr(&library, &self);
  const std::string path = self.dli_fname;
  return path.substr(0, path.rfind('/') + 1);
}

[[gnu::constructor]] void load() {
  library = or_exit(dlopen((own_folder() + "libmpi_abi.so.1").c_str(), RTLD_NOW | RTLD_LOCAL));
  // A tool has the standard ABI, so its PMPI_ calls must bind to libmpi_abi and not to this
  // library.
  const char *tool = std::getenv("TRANSOM_TOOL");
  void *first = tool != nullptr && *tool != '\0'
                    ? or_exit(dlopen(tool, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND))
                    : library;
#define TRANSOM_BIND(name) \
  standard.name = reinterpret_cast<decltype(standard.name)>(or_exit(dlsym(first, "MPI_" #name)));
  TRANSOM_EACH_FUNCTION(TRANSOM_BIND)
#undef TRANSOM_BIND
}

}  // namespace

Standard standard;

void *find_unobserved(const char *name) { return or_exit(dlsym(library, name)); }

}  // namespace transom::foreign
