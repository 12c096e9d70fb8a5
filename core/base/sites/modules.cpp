#include "base/sites/modules.hpp"

#include <link.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <span>

namespace transom::sites {

std::string_view Module::file_name() const {
  const std::string_view whole = path != nullptr ? path : "";
  return whole.substr(whole.rfind('/') + 1);
}

const char *Module::full_path() const {
  if (path == nullptr || *path != '\0') return path;
  static const auto program = [] {
    std::array<char, PATH_MAX> name{};
    if (readlink("/proc/self/exe", name.data(), name.size() - 1) < 0) name[0] = '?';
    return name;
  }();
  return program.data();
}

bool Module::is_transom() const {
  return file_name().starts_with("libmpi_abi") || file_name().starts_with("libtransom_");
}

Module module_of(std::uintptr_t address) {
  Module found{.first = address, .end = address};
  dl_iterate_phdr(
      [](dl_phdr_info *info, std::size_t, void *data) {
        Module &module = *static_cast<Module *>(data);
        for (const auto &segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          const std::uintptr_t first = info->dlpi_addr + segment.p_vaddr;
          if (segment.p_type != PT_LOAD || module.first - first >= segment.p_memsz) continue;
          module = {info->dlpi_name, info->dlpi_addr, first, first + segment.p_memsz};
          return 1;
        }
        return 0;
      },
      &found);
  return found;
}

}  // namespace transom::sites
