#include "base/shared_library.hpp"

#include <link.h>
#include <unistd.h>

#include <vector>

namespace transom {
namespace {

std::string directory_part(std::string_view path) {
  return std::string(path.substr(0, path.rfind('/')));
}

/// Empty unless a library of this name is loaded.
std::string directory_of_loaded(const char *name) {
  void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  link_map *map = nullptr;
  if (handle == nullptr || dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void *>(&map)) != 0)
    return {};
  return directory_part(map->l_name);
}

/// Where the dynamic linker looks for what this code loads, apart from its cache.
std::vector<std::string> search_directories() {
  Dl_info symbol{};
  void *self = nullptr;
  Dl_serinfo sizes{};
  if (dladdr1(reinterpret_cast<void *>(search_directories), &symbol, &self, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(self, RTLD_DI_SERINFOSIZE, &sizes) != 0) {
    return {};
  }
  std::vector<Dl_serinfo> space(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(self, RTLD_DI_SERINFO, space.data()) != 0) return {};
  const Dl_serpath *paths = space.front().dls_serpath;
  std::vector<std::string> directories(sizes.dls_cnt);
  for (std::string &directory : directories) directory = paths++->dls_name;
  return directories;
}

}  // namespace

SharedLibrary::SharedLibrary(const char *title, const char *file_name, const char *path_at_build,
                             Names parts, Names dependencies)
    : title_(title) {
  std::vector<std::string> directories{directory_of_loaded(file_name)};
  for (const char *part : parts) directories.push_back(directory_of_loaded(part));
  for (std::string &directory : search_directories()) directories.push_back(std::move(directory));
  directories.push_back(directory_part(path_at_build));

  std::string path = file_name;
  for (const std::string &directory : directories) {
    if (directory.empty() || access(text(directory, '/', file_name).c_str(), R_OK) != 0) continue;
    path = text(directory, '/', file_name);
    for (const Names &names : {dependencies, parts}) {
      for (const char *name : names) {
        if (directory_of_loaded(name).empty()) dlopen(text(directory, '/', name).c_str(), RTLD_NOW);
      }
    }
    break;
  }
  // Global, because its plug-ins look for its symbols there.
  handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (handle_ == nullptr) fail(ErrorClass::other, "cannot load ", title, ": ", dlerror());
}

}  // namespace transom
