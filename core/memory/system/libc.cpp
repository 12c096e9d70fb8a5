#include "memory/system/libc.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <span>
#include <string_view>

namespace transom::memory {

void *libc_symbol(const char *name) {
  static void *const library = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

Pages find_libcs_code() {
  struct Search {
    std::uint64_t function;
    Pages found;
  } search{address_of(libc_symbol("free")), {}};
  const auto visit = [](dl_phdr_info *object, std::size_t, void *argument) {
    auto &[function, found] = *static_cast<Search *>(argument);
    for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const std::uint64_t first = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && function - first < segment.p_memsz)
        found = Pages::under(first, segment.p_memsz);
    }
    return found.is_empty() ? 0 : 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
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
