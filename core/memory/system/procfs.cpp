#include "memory/system/procfs.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <charconv>

#include "memory/system/raw_call.hpp"

namespace transom::memory {
namespace {

/// Linux's struct procmap_query.
struct MapQuery {
  enum Flag { readable = 1, writable = 2, executable = 4, shared = 8 };

  std::uint64_t size, query_flags, address;
  std::uint64_t first, end, flags, page_size, offset, inode;
  std::uint32_t major, minor, name_size, build_id_size;
  std::uint64_t name, build_id;
};

Area parse_area(std::string_view line) {
  Area area{};
  area.pages.first = take_number(line, 16);
  area.pages.end = take_number(line, 16);
  area.protection = (line[0] == 'r' ? PROT_READ : 0) | (line[1] == 'w' ? PROT_WRITE : 0) |
                    (line[2] == 'x' ? PROT_EXEC : 0);
  area.is_shared = line[3] == 's';
  line.remove_prefix(4);
  area.offset = take_number(line, 16);
  take_number(line, 16);
  take_number(line, 16);
  area.inode = take_number(line, 10);
  return area;
}

Residence residence_of(std::uint64_t entry) {
  const bool is_present = (entry >> 63) != 0;
  const bool is_swapped = (entry >> 62 & 1) != 0;
  const bool is_exclusive = (entry >> 56 & 1) != 0;
  if (is_swapped || (is_present && is_exclusive)) return Residence::own;
  return is_present ? Residence::borrowed : Residence::absent;
}

}  // namespace

ProcFile::ProcFile(const char *path)
    : descriptor_(raw_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC)) {}

ProcFile::ProcFile(const ProcFile &directory, const char *name)
    : descriptor_(raw_call(SYS_openat, directory.descriptor_, name, O_RDONLY | O_CLOEXEC)) {}

ProcFile::~ProcFile() {
  if (*this) raw_call(SYS_close, descriptor_);
}

bool ProcFile::all_lines(FunctionRef<bool(std::string_view)> test) const {
  // Enough for a line that ends in a path.
  std::array<char, 8192> buffer{};
  for (long offset = 0, kept = 0;;) {
    const long count =
        raw_call(SYS_pread64, descriptor_, buffer.data() + kept, buffer.size() - kept, offset);
    if (count <= 0) return count == 0 && kept == 0;
    offset += count;
    std::string_view text(buffer.data(), kept + count);
    for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
      if (!test(text.substr(0, end))) return false;
      text.remove_prefix(end + 1);
    }
    kept = std::copy(text.begin(), text.end(), buffer.begin()) - buffer.begin();
  }
}

bool ProcFile::all_entries(FunctionRef<bool(int, const char *)> test) const {
  alignas(dirent64) std::array<char, 4096> entries{};
  raw_call(SYS_lseek, descriptor_, 0, SEEK_SET);
  while (true) {
    const long size = raw_call(SYS_getdents64, descriptor_, entries.data(), entries.size());
    if (size <= 0) return size == 0;
    for (long at = 0; at < size;) {
      const auto *entry = reinterpret_cast<const dirent64 *>(&entries[at]);
      std::string_view name = entry->d_name;
      if (name[0] != '.' && !test(static_cast<int>(take_number(name, 10)), entry->d_name)) {
        return false;
      }
      at += entry->d_reclen;
    }
  }
}

std::uint64_t take_number(std::string_view &text, int base) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  std::uint64_t number = 0;
  const char *end = std::from_chars(text.begin(), text.end(), number, base).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.begin() + 1, text.size()));
  return number;
}

std::optional<Area> area_at(const ProcFile &maps, std::uint64_t address) {
  MapQuery query{};
  query.size = sizeof query;
  query.address = address;
  const long result = raw_call(SYS_ioctl, maps.descriptor(), _IOWR('f', 17, MapQuery), &query);
  if (result == -ENOENT) return {};
  if (result == 0) {
    static_assert(MapQuery::readable == PROT_READ && MapQuery::writable == PROT_WRITE &&
                  MapQuery::executable == PROT_EXEC);
    return Area{{query.first, query.end},
                static_cast<int>(query.flags % MapQuery::shared),
                (query.flags & MapQuery::shared) != 0,
                query.offset,
                query.inode};
  }
  std::optional<Area> found;
  maps.all_lines([&](std::string_view line) {
    const Area area = parse_area(line);
    if (area.pages.contains(address)) found = area;
    return area.pages.end <= address;
  });
  return found;
}

bool all_residences(const ProcFile &pagemap, Pages pages,
                    FunctionRef<bool(Pages, Residence)> test) {
  std::array<std::uint64_t, 1024> entries{};
  Pages run{pages.first, pages.first};
  Residence residence = Residence::absent;
  while (run.end < pages.end) {
    const std::uint64_t count = std::min((pages.end - run.end) / page_size(), entries.size());
    if (raw_call(SYS_pread64, pagemap.descriptor(), entries.data(), 8 * count,
                 run.end / page_size() * 8) != static_cast<long>(8 * count)) {
      return false;
    }
    for (std::uint64_t index = 0; index < count; ++index, run.end += page_size()) {
      if (residence_of(entries[index]) == residence) continue;
      if (!run.is_empty() && !test(run, residence)) return false;
      run.first = run.end;
      residence = residence_of(entries[index]);
    }
  }
  return run.is_empty() || test(run, residence);
}

std::uint64_t resident_bytes(const ProcFile &pagemap, Pages pages) {
  std::uint64_t bytes = 0;
  all_residences(pagemap, pages, [&](Pages run, Residence residence) {
    if (residence == Residence::own) bytes += run.size();
    return true;
  });
  return bytes;
}

}  // namespace transom::memory
