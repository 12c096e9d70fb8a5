#pragma once

#include <dlfcn.h>

#include <initializer_list>

#include "base/error.hpp"

namespace transom {

/// An optional library. It stays loaded, since it may leave threads and exit handlers behind.
///
/// What it needs is loaded first, from its own directory. Otherwise the program's RPATH, such as
/// that of conda's Python, would supply those from another installation.
class SharedLibrary {
 public:
  /// File names, each after those that it needs.
  using Names = std::initializer_list<const char *>;

  /// `parts` must be of the same release, so one that the program has loaded already decides the
  /// directory. `dependencies` are other projects' libraries.
  SharedLibrary(const char *title, const char *file_name, const char *path_at_build, Names parts,
                Names dependencies);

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
