#include "rma/adoption/kernel_users.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/file_descriptor.hpp"

namespace transom::rma::adoption {
namespace {

/// Whether the test holds for every number in a directory of /proc.
bool all_numbers_in(const char *path, FunctionRef<bool(int)> test) {
  const FileDescriptor directory(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  alignas(dirent64) std::array<char, 4096> entries;
  while (true) {
    const long size = syscall(SYS_getdents64, directory.get(), entries.data(), entries.size());
    if (size <= 0) return size == 0;
    for (long at = 0; at < size;) {
      const auto *entry = reinterpret_cast<const dirent64 *>(&entries[at]);
      if (entry->d_name[0] != '.' && !test(std::atoi(entry->d_name))) return false;
      at += entry->d_reclen;
    }
  }
}

}  // namespace

bool may_have_direct_io() {
  return !all_numbers_in("/proc/self/fd", [](int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags < 0 || (flags & O_DIRECT) == 0;
  });
}

bool visit_shared_futex_waits(Pages pages, FunctionRef<void(std::uint64_t)> visit) {
  return all_numbers_in("/proc/self/task", [&](int thread) {
    std::array<char, 256> line{};
    std::snprintf(line.data(), line.size(), "/proc/self/task/%d/syscall", thread);
    const FileDescriptor file(open(line.data(), O_RDONLY | O_CLOEXEC));
    line = {};
    if (!file || read(file.get(), line.data(), line.size() - 1) < 0) {
      return errno == ENOENT || errno == ESRCH;
    }
    char *rest = line.data();
    if (std::strtol(rest, &rest, 10) != SYS_futex) return true;
    const std::uint64_t word = std::strtoull(rest, &rest, 16);
    const std::uint64_t operation = std::strtoull(rest, &rest, 16);
    if ((operation & FUTEX_PRIVATE_FLAG) == 0 && pages.contains(word)) visit(word);
    return true;
  });
}

}  // namespace transom::rma::adoption
