#include "memory/system/libc.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

namespace transom::memory {

void *libc_symbol(const char *name) {
  static void *const library = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

const char *objection_to_platform() {
#if defined(__x86_64__)
  const char *preloads = std::getenv("LD_PRELOAD");
  if (preloads != nullptr &&
      std::string_view(preloads).find("vgpreload") != std::string_view::npos) {
    return "the program runs under valgrind";
  }
  // Its versions of the C library's functions take locks, which a stopped thread may hold.
  if (dlsym(RTLD_DEFAULT, "__tsan_create_fiber") != nullptr) {
    return "the program runs under ThreadSanitizer";
  }
  return libc_symbol("_Fork") == nullptr ? "the C library is not glibc 2.34 or later" : nullptr;
#else
  return "the processor is not x86-64";
#endif
}

}  // namespace transom::memory
