#include "launcher/abi_choice.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/error.hpp"
#include "launcher/needed_libraries.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

using Path = std::filesystem::path;
using Libraries = std::map<std::string, std::string>;

constexpr auto foreign_abis = std::to_array<std::string_view>({"mpich", "openmpi"});
constexpr std::string_view standard_abi = "standard";
constexpr const char *standard_library = "libmpi_abi.so.1";
/// How the names of those stand-ins begin that are for preloading.
constexpr std::string_view preloaded_stand_in = "transom-libmpi";
/// Names the tool that a translating library puts between itself and the standard one.
constexpr const char *tool_variable = "TRANSOM_TOOL";

Path library_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

/// It holds a library for each name that the other MPI's programs ask for.
Path stand_in_folder(std::string_view abi) { return library_folder() / "transom" / abi; }

std::string translation_for(std::string_view abi) { return text("libtransom_", abi, ".so"); }

/// Empty for a library that is no MPI.
std::string_view abi_of(const Path &library) {
  const std::string name = library.filename();
  if (name == standard_library) return standard_abi;
  const auto *found = std::ranges::find_if(foreign_abis, [&](std::string_view abi) {
    std::error_code missing;
    return name.starts_with("libmpi") && exists(stand_in_folder(abi) / name, missing);
  });
  return found != foreign_abis.end() ? *found : "";
}

bool is_own_standard_library(const Path &path) {
  std::error_code missing;
  return equivalent(path, library_folder() / standard_library, missing);
}

/// Whether a choice for a parent job may have preloaded it.
bool is_earlier_choice(const Path &library) {
  const std::string name = library.filename();
  const bool is_translation = std::ranges::any_of(
      foreign_abis, [&](std::string_view abi) { return name == translation_for(abi); });
  return is_translation || name.starts_with(preloaded_stand_in) || library == standard_library ||
         is_own_standard_library(library);
}

std::string value_in(const Environment &environment, const std::string &name) {
  const auto found = environment.find(name);
  return found != environment.end() ? found->second : "";
}

/// Spares the programs that this install built a question to the loader.
bool plainly_finds_transom(const Linkage &linkage, const Environment &environment) {
  const Path first = linkage.search_path.substr(0, linkage.search_path.find(':'));
  return std::ranges::count(linkage.needed, standard_library) != 0 && first.is_absolute() &&
         is_own_standard_library(first / standard_library) &&
         value_in(environment, "LD_LIBRARY_PATH").empty();
}

Libraries libraries_of(const Executable &executable) {
  const std::optional<Linkage> linkage = read_linkage(executable.path);
  if (!linkage) return {};
  if (plainly_finds_transom(*linkage, executable.environment)) {
    return {{standard_library, library_folder() / standard_library}};
  }
  return list_libraries(*linkage, executable);
}

/// Empty if the program loads no MPI by itself.
std::string needed_abi(const Libraries &libraries, const std::string &program) {
  std::string first;
  for (const auto &[name, path] : libraries) {
    if (abi_of(name).empty()) continue;
    if (first.empty()) first = name;
    if (abi_of(name) == abi_of(first)) continue;
    // It may never call the other one, and MPI_Init tells of that.
    const auto is_standard = [](const auto &other) { return abi_of(other.first) == standard_abi; };
    if (std::ranges::any_of(libraries, is_standard)) return std::string(standard_abi);
    fail(ErrorClass::argument, "'", program, "' would load two MPIs, ", first, " (", abi_of(first),
         ") and ", name, " (", abi_of(name), "): build it and its libraries with one");
  }
  return std::string(abi_of(first));
}

/// No stand-in keeps such a library out, so only a preloaded translation comes before it.
bool names_mpi_by_path(const Libraries &libraries) {
  return std::ranges::any_of(libraries, [](const auto &library) {
    const Path name = library.first;
    return name.has_parent_path() && !abi_of(name).empty();
  });
}

/// Empty for "auto".
std::string stated_abi(const Environment &environment) {
  const std::string spelling = value_in(environment, abi_variable);
  std::string abi = normalised(spelling);
  std::erase_if(abi, [](char letter) { return letter == ' ' || letter == '-'; });
  if (abi.empty() || abi == "auto") return {};
  if (abi != "none" && abi != standard_abi && std::ranges::count(foreign_abis, abi) == 0) {
    fail(ErrorClass::argument, "--abi or ", abi_variable, " is '", spelling,
         "', but must be one of: auto, mpich, openmpi, standard, none");
  }
  return abi;
}

/// The loader's variables, less what an earlier choice put there for a parent job.
class Preloads {
 public:
  explicit Preloads(Environment &environment) : environment_(environment) {
    const std::string list = value_in(environment, "LD_PRELOAD");
    for (const std::string_view entry : split(list, ": ")) {
      const std::string name = Path(entry).filename();
      if (name == "libtransom_profiler.so" || name == "libtransom_checker.so") {
        tool_ = entry;
      } else if (!is_earlier_choice(entry)) {
        entries_.emplace_back(entry);
      }
    }
    if (tool_.empty()) tool_ = value_in(environment, tool_variable);
    environment.erase(tool_variable);
  }

  void add(const Path &library) {
    // The loader splits LD_PRELOAD at spaces too, but not its search path.
    if (library.native().find(' ') == std::string::npos) return entries_.push_back(library);
    entries_.push_back(library.filename());
    std::string &list = environment_["LD_LIBRARY_PATH"];
    const std::string folder = library.parent_path();
    if (list != folder && !list.starts_with(folder + ':'))
      list = text(folder, list.empty() ? "" : ":", list);
  }

  /// A tool has the standard ABI, so it cannot come before a library with another.
  void place_tool(bool is_behind_translation) {
    if (tool_.empty()) return;
    if (is_behind_translation) {
      environment_[tool_variable] = tool_;
    } else {
      entries_.push_back(tool_);
    }
  }

  void write(const Libraries &libraries) {
    environment_.erase("LD_PRELOAD");
    if (entries_.empty()) return;
    for (const auto &[name, path] : libraries) {
      // AddressSanitizer refuses to start unless it comes first.
      if (name.starts_with("libasan.") && !path.empty()) entries_.insert(entries_.begin(), path);
    }
    std::string &list = environment_["LD_PRELOAD"];
    for (const std::string &entry : entries_) list += text(list.empty() ? "" : ":", entry);
  }

 private:
  Environment &environment_;
  std::vector<std::string> entries_;
  std::string tool_;
};

}  // namespace

void choose_abi(Executable &executable) {
  const std::string stated = stated_abi(executable.environment);
  if (stated == "none") return;
  const Libraries libraries = libraries_of(executable);
  const std::string needed = needed_abi(libraries, executable.path);
  // What a program is linked to is certain, and a stated ABI may be meant for its parent.
  const std::string abi = needed.empty() ? stated : needed;
  if (abi.empty()) return;

  Preloads preloads(executable.environment);
  preloads.place_tool(abi != standard_abi);
  if (abi != standard_abi) {
    std::error_code error;
    for (const Path &library : std::filesystem::directory_iterator(stand_in_folder(abi), error)) {
      if (library.filename().native().starts_with(preloaded_stand_in)) preloads.add(library);
    }
    if (error)
      fail(ErrorClass::other, "cannot read ", stand_in_folder(abi).native(), ": ", error.message());
    if (names_mpi_by_path(libraries)) preloads.add(library_folder() / translation_for(abi));
  } else if (!is_own_standard_library(value_in(libraries, standard_library))) {
    preloads.add(library_folder() / standard_library);
  }
  preloads.write(libraries);
}

Options with_abi_variables(Options options) {
  for (Program &program : options.programs) {
    Executable executable;
    try {
      executable = find_executable(options, program);
    } catch (const std::exception &) {
      // The program or its directory may exist only on the other hosts.
      if (inherits_environment(options, program)) executable.environment = own_environment();
      set_variables(executable.environment, options, program, own_environment());
      choose_abi(executable);
    }
    for (const char *name : {"LD_PRELOAD", "LD_LIBRARY_PATH", tool_variable}) {
      if (!executable.environment.contains(name)) continue;
      program.surroundings.variables.push_back({name, executable.environment.at(name)});
    }
  }
  return options;
}

}  // namespace transom::launcher
