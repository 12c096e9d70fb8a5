#pragma once

#include <dlfcn.h>

#include "base/error.hpp"

namespace transom {

/// An optional library. It stays loaded, since it may leave threads and exit handlers behind.
class SharedLibrary {
 public:
  /// The dynamic linker's choice comes before the one that the build found.
  SharedLibrary(const char *title, const char *file_name, const char *path_at_build)
      : title_(title) {
    // Global, because its plug-ins look for its symbols there.
    handle_ = dlopen(file_name, RTLD_NOW | RTLD_GLOBAL);
    if (handle_ == nullptr) handle_ = dlopen(path_at_build, RTLD_NOW | RTLD_GLOBAL);
    if (handle_ == nullptr) fail(ErrorClass::other, "cannot load ", title, ": ", dlerror());
  }

  template <class Function>
  Function *find(const char *name) const {
    void *symbol = dlsym(handle_, name);
    if (symbol == nullptr) fail(ErrorClass::other, title_, " is too old to have ", name);
    return reinterpret_cast<Function *>(symbol);
  }

 private:
  const char *title_;
  void *handle_ = nullptr;
};

}  // namespace transom
