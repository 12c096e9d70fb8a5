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

Pages loaded_segment_at(std::uint64_t address) {
  Pages found{address, address};
  dl_iterate_phdr(
      [](dl_phdr_info *object, std::size_t, void *result) {
        Pages &pages = *static_cast<Pages *>(result);
        for (const auto &segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const Pages loaded = Pages::under(object->dlpi_addr + segment.p_vaddr, segment.p_memsz);
          if (segment.p_type != PT_LOAD || !loaded.contains(pages.first)) continue;
          pages = loaded;
          return 1;
        }
        return 0;
      },
      &found);
  return found;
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
