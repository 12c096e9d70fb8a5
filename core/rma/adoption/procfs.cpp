#include "rma/adoption/procfs.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/syscall.h>

#include <cstdio>
#include <cstdlib>

#include "base/file_descriptor.hpp"

namespace transom::rma::adoption {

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

bool read_thread_file(int thread, const char *name, ProcText &contents) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%d/%s", thread, name);
  const FileDescriptor file(open(path.data(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = file ? read(file.get(), contents.data(), contents.size() - 1) : -1;
  if (size < 0) return false;
  contents[size] = '\0';
  return true;
}

std::optional<FutexCall> parse_futex_call(const ProcText &contents) {
  char *rest = nullptr;
  if (std::strtol(contents.data(), &rest, 10) != SYS_futex) return {};
  // Six arguments, then the stack pointer.
  std::array<std::uint64_t, 7> words{};
  for (std::uint64_t &word : words) word = std::strtoull(rest, &rest, 16);
  const auto command = static_cast<int>(words[1]) & FUTEX_CMD_MASK;
  return FutexCall{words[0], (words[1] & FUTEX_PRIVATE_FLAG) != 0,
                   (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && words[3] == 0,
                   words[6]};
}

}  // namespace transom::rma::adoption
