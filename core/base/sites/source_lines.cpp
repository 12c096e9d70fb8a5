#include "base/sites/source_lines.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "base/shared_library.hpp"
#include "base/text.hpp"

#ifdef TRANSOM_DW_LIBRARY
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#endif

namespace transom::sites {
namespace {

/// Any part may be missing.
struct Position {
  std::string file;
  int line = 0;
  std::string function;
};

#ifdef TRANSOM_DW_LIBRARY

std::string demangled(const char *symbol) {
  const std::unique_ptr<char, void (*)(void *)> name(
      std::string_view(symbol).starts_with("_Z")
          ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr)
          : nullptr,
      std::free);
  return name ? name.get() : symbol;
}

#define TRANSOM_FROM_LIBDW(name) decltype(::name) *name = library_.find<decltype(::name)>(#name)

class DebuggingInformation {
 public:
  Position find(const std::string &path, Dwarf_Addr address) {
    Dwfl_Module *module = open(path);
    if (module == nullptr) return {};
    Position position;
    if (const char *symbol = dwfl_module_addrname(module, address))
      position.function = demangled(symbol);
    // Clang leaves out the index of addresses, so the units are searched one by one.
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias)) != nullptr;) {
      if (dwarf_haspc(unit, address - bias) <= 0) continue;
      find_in_unit(unit, address - bias, position);
      break;
    }
    return position;
  }

 private:
  Dwfl_Module *open(const std::string &path) {
    const auto [entry, is_new] = modules_.try_emplace(path);
    if (!is_new) return entry->second;
    Dwfl *session = dwfl_begin(&callbacks_);
    if (session == nullptr) return nullptr;
    entry->second = dwfl_report_elf(session, "", path.c_str(), -1, 0, true);
    dwfl_report_end(session, nullptr, nullptr);
    return entry->second;
  }

  void find_in_unit(Dwarf_Die *unit, Dwarf_Addr address, Position &position) const {
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *file = line != nullptr ? dwarf_linesrc(line, nullptr, nullptr) : nullptr;
    if (file == nullptr) return;
    position.file = file;
    dwarf_lineno(line, &position.line);

    // These scopes go on in an inlined function's definition; the second list has its callers.
    Dwarf_Die *innermost = nullptr;
    Dwarf_Die *scopes = nullptr;
    const int count = dwarf_getscopes(unit, address, &innermost) > 0
                          ? dwarf_getscopes_die(innermost, &scopes)
                          : 0;
    for (Dwarf_Die &scope : std::span(scopes, std::max(count, 0))) {
      const int tag = dwarf_tag(&scope);
      if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram) continue;
      if (const char *name = dwarf_diename(&scope)) position.function = name;
      // A line within std::vector tells the user nothing.
      const bool is_system = position.file.find("/include/c++/") != std::string::npos ||
                             position.file.starts_with("/usr/include/");
      if (!is_system || !move_to_call(unit, scope, position)) break;
    }
    std::free(scopes);
    std::free(innermost);

    Dwarf_Attribute attribute;
    if (const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute))) {
      const std::string prefix = text(folder, '/');
      if (position.file.starts_with(prefix)) position.file.erase(0, prefix.size());
    }
  }

  bool move_to_call(Dwarf_Die *unit, Dwarf_Die &inlined, Position &position) const {
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files *files = nullptr;
    if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
        dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
        dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
      return false;
    }
    const char *name = dwarf_filesrc(files, file, nullptr, nullptr);
    if (name != nullptr) position = {name, static_cast<int>(line), position.function};
    return name != nullptr;
  }

  SharedLibrary library_{"libdw", "libdw.so.1", TRANSOM_DW_LIBRARY, {}, {"libelf.so.1"}};
  TRANSOM_FROM_LIBDW(dwfl_begin);
  TRANSOM_FROM_LIBDW(dwfl_report_elf);
  TRANSOM_FROM_LIBDW(dwfl_report_end);
  TRANSOM_FROM_LIBDW(dwfl_build_id_find_debuginfo);
  TRANSOM_FROM_LIBDW(dwfl_module_addrname);
  TRANSOM_FROM_LIBDW(dwfl_module_nextcu);
  TRANSOM_FROM_LIBDW(dwarf_haspc);
  TRANSOM_FROM_LIBDW(dwarf_getsrc_die);
  TRANSOM_FROM_LIBDW(dwarf_linesrc);
  TRANSOM_FROM_LIBDW(dwarf_lineno);
  TRANSOM_FROM_LIBDW(dwarf_getscopes);
  TRANSOM_FROM_LIBDW(dwarf_getscopes_die);
  TRANSOM_FROM_LIBDW(dwarf_tag);
  TRANSOM_FROM_LIBDW(dwarf_diename);
  TRANSOM_FROM_LIBDW(dwarf_attr);
  TRANSOM_FROM_LIBDW(dwarf_formstring);
  TRANSOM_FROM_LIBDW(dwarf_formudata);
  TRANSOM_FROM_LIBDW(dwarf_getsrcfiles);
  TRANSOM_FROM_LIBDW(dwarf_filesrc);
  /// The standard search would also ask debuginfod servers on the network.
  Dwfl_Callbacks callbacks_{nullptr, dwfl_build_id_find_debuginfo, nullptr, nullptr};
  std::map<std::string, Dwfl_Module *> modules_;
};

Position find_position(const std::string &path, std::uint64_t address) {
  static auto *const information = []() -> DebuggingInformation * {
    try {
      return new DebuggingInformation;
    } catch (const Error &) {
      return nullptr;
    }
  }();
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  return information != nullptr ? information->find(path, address) : Position{};
}

#else

Position find_position(const std::string & /*path*/, std::uint64_t /*address*/) { return {}; }

#endif

}  // namespace

std::string describe(std::string_view location) {
  if (location.starts_with(described_mark)) return text(location.substr(1));
  const auto space = location.find(' ');
  if (space == std::string_view::npos) return text(location);
  const std::string address = text(location.substr(0, space));
  const std::string path = text(location.substr(space + 1));
  const Position position = find_position(path, std::strtoull(address.c_str(), nullptr, 16));
  return text(position.file.empty() ? text(path.substr(path.rfind('/') + 1), '+', address)
                                    : text(position.file, ':', position.line),
              position.function.empty() ? "" : " in ", position.function);
}

std::string at_location(std::string_view location) {
  return location.empty() ? "" : text(", at ", describe(location));
}

}  // namespace transom::sites
