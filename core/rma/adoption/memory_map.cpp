#include "rma/adoption/memory_map.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <array>
#include <cerrno>
#include <cinttypes>
#include <cstdio>

#include "base/file_descriptor.hpp"
#include "base/text.hpp"
#include "memory/host_file.hpp"

namespace transom::rma::adoption {
namespace {

FileDescriptor open_to_read(const char *path) {
  return FileDescriptor(open(path, O_RDONLY | O_CLOEXEC));
}

std::string read_whole(int file) {
  std::string contents;
  std::array<char, 8192> block;
  while (true) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(file, block.data(), block.size(), std::ssize(contents)));
    if (count < 0) return {};
    if (count == 0) return contents;
    contents.append(block.data(), count);
  }
}

Area parse_area(const std::string &line, const struct stat &host_file) {
  Area area;
  std::array<char, 5> mode{};
  unsigned major = 0;
  unsigned minor = 0;
  std::uint64_t inode = 0;
  int name_start = 0;
  std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %x:%x %" SCNu64 " %n",
              &area.pages.first, &area.pages.end, mode.data(), &area.offset, &major, &minor, &inode,
              &name_start);
  area.protection = (mode[0] == 'r' ? PROT_READ : 0) | (mode[1] == 'w' ? PROT_WRITE : 0) |
                    (mode[2] == 'x' ? PROT_EXEC : 0);
  area.is_shared = mode[3] == 's';
  area.has_file = inode != 0;
  area.is_host_file = inode == host_file.st_ino && makedev(major, minor) == host_file.st_dev;
  area.name = line.substr(name_start);
  return area;
}

}  // namespace

std::vector<Area> read_memory_map(bool with_flags) {
  struct stat host_file {};
  if (fstat(memory::host_file::own().descriptor(), &host_file) != 0) return {};
  // It stays open, since pages must be given back even when the program has used every descriptor.
  static int maps = -1;
  if (maps < 0) maps = open_to_read("/proc/self/maps").release();
  if (maps < 0) return {};
  const std::string contents =
      with_flags ? read_whole(open_to_read("/proc/self/smaps").get()) : read_whole(maps);
  std::vector<Area> areas;
  for (std::string_view rest = contents; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    // An area's line starts with an address in lower case, and each of its details with a capital.
    if (line.starts_with("VmFlags:") && !areas.empty()) {
      areas.back().flags = line.substr(line.find(' ') + 1);
    } else if (!line.empty() && (line[0] < 'A' || line[0] > 'Z')) {
      areas.push_back(parse_area(std::string(line), host_file));
    }
  }
  return areas;
}

std::int64_t read_status(std::string_view field) {
  const std::string contents = read_whole(open_to_read("/proc/self/status").get());
  const std::string label = text('\n', field, ':');
  const auto position = contents.find(label);
  if (position == std::string::npos) return 0;
  return std::strtoll(&contents[position + label.size()], nullptr, 10);
}

}  // namespace transom::rma::adoption
