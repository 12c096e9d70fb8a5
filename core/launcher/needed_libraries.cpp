#include "launcher/needed_libraries.hpp"

#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <filesystem>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "launcher/pipe.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

/// As many as the file holds, up to a limit that no real program's tables reach.
template <class Entry>
std::vector<Entry> read_entries(const FileDescriptor &file, std::size_t offset, std::size_t count) {
  std::vector<Entry> entries(std::min<std::size_t>(count, PATH_MAX));
  const ssize_t bytes =
      pread(file.get(), entries.data(), entries.size() * sizeof(Entry), static_cast<off_t>(offset));
  entries.resize(std::max<ssize_t>(bytes, 0) / sizeof(Entry));
  return entries;
}

std::string read_terminated(const FileDescriptor &file, std::size_t offset) {
  const std::vector<char> bytes = read_entries<char>(file, offset, PATH_MAX);
  return {bytes.begin(), std::ranges::find(bytes, '\0')};
}

std::string output_of_loader(const Linkage &linkage, const Executable &executable) {
  FileDescriptor reading;
  FileDescriptor writing;
  make_pipe(reading, writing);

  std::vector<std::string> variables{"LD_TRACE_LOADED_OBJECTS=1"};
  if (const auto path = executable.environment.find("LD_LIBRARY_PATH");
      path != executable.environment.end()) {
    variables.push_back(text(path->first, '=', path->second));
  }
  // The kernel would follow a link before $ORIGIN is worked out.
  std::error_code ignored;
  const std::vector<std::string> words{linkage.loader,
                                       std::filesystem::canonical(executable.path, ignored)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, writing.get(), STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  if (!executable.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, executable.directory.c_str());
  }
  pid_t child = 0;
  const int error = posix_spawn(&child, linkage.loader.c_str(), &actions, nullptr,
                                pointers_to(words).data(), pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return {};
  writing = {};

  std::string output;
  std::array<char, 4096> chunk{};
  while (const ssize_t bytes =
             TEMP_FAILURE_RETRY(read(reading.get(), chunk.data(), chunk.size()))) {
    if (bytes < 0) break;
    output.append(chunk.data(), bytes);
  }
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return output;
}

}  // namespace

std::optional<Linkage> read_linkage(const std::string &path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto header = read_entries<Elf64_Ehdr>(file, 0, 1);
  if (header.empty() || std::memcmp(header[0].e_ident, ELFMAG, SELFMAG) != 0 ||
      header[0].e_ident[EI_CLASS] != ELFCLASS64) {
    return std::nullopt;
  }
  const auto segments = read_entries<Elf64_Phdr>(file, header[0].e_phoff, header[0].e_phnum);
  const auto loader = std::ranges::find(segments, PT_INTERP, &Elf64_Phdr::p_type);
  const auto dynamic = std::ranges::find(segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (loader == segments.end() || dynamic == segments.end()) return std::nullopt;

  auto entries =
      read_entries<Elf64_Dyn>(file, dynamic->p_offset, dynamic->p_filesz / sizeof(Elf64_Dyn));
  // Tools that edit a program leave old entries after the end.
  entries.erase(std::ranges::find(entries, DT_NULL, &Elf64_Dyn::d_tag), entries.end());
  const auto table = std::ranges::find(entries, DT_STRTAB, &Elf64_Dyn::d_tag);
  const auto holder = std::ranges::find_if(segments, [&](const Elf64_Phdr &segment) {
    return table != entries.end() && segment.p_type == PT_LOAD &&
           table->d_un.d_ptr - segment.p_vaddr < segment.p_filesz;
  });
  if (holder == segments.end()) return std::nullopt;
  const std::size_t strings = table->d_un.d_ptr - holder->p_vaddr + holder->p_offset;

  Linkage linkage{read_terminated(file, loader->p_offset), {}, {}};
  const bool has_runpath = std::ranges::count(entries, DT_RUNPATH, &Elf64_Dyn::d_tag) != 0;
  for (const Elf64_Dyn &entry : entries) {
    const auto string = [&] { return read_terminated(file, strings + entry.d_un.d_val); };
    if (entry.d_tag == DT_NEEDED) linkage.needed.push_back(string());
    if (entry.d_tag == (has_runpath ? DT_RUNPATH : DT_RPATH)) linkage.search_path = string();
  }
  return linkage;
}

std::map<std::string, std::string> list_libraries(const Linkage &linkage,
                                                  const Executable &executable) {
  std::map<std::string, std::string> libraries;
  for (const std::string &name : linkage.needed) libraries[name];
  // Any other loader would run the program.
  if (!std::filesystem::path(linkage.loader).filename().native().starts_with("ld-linux"))
    return libraries;
  const std::string output = output_of_loader(linkage, executable);
  for (const std::string_view line : split(output, "\t\n")) {
    // "NAME => FILE (0xADDRESS)", "NAME => not found", or "FILE (0xADDRESS)" for a name with a
    // slash.
    constexpr std::string_view arrow = " => ";
    const auto address = line.rfind(" (0x");
    const std::string_view entry = line.substr(0, address);
    if (const auto place = entry.find(arrow); place != std::string_view::npos) {
      libraries[std::string(entry.substr(0, place))] =
          address == std::string_view::npos ? "" : entry.substr(place + arrow.size());
    } else if (address != std::string_view::npos) {
      libraries[std::string(entry)] = entry;
    }
  }
  return libraries;
}

}  // namespace transom::launcher
