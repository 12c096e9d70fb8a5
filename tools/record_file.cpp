#include "tools/record_file.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/error.hpp"

namespace transom::tools {

RecordFile::RecordFile(const char *path) : file_(open(path, O_RDWR | O_APPEND | O_CLOEXEC)) {
  if (!file_) fail_system(text("open '", path, "'"));
  // Appending alone is not atomic on a network file system.
  struct flock whole {};
  whole.l_type = F_WRLCK;
  while (fcntl(file_.get(), F_OFD_SETLKW, &whole) != 0) {
    if (errno != EINTR) fail_system(text("lock '", path, "'"));
  }
}

void RecordFile::add(char kind, std::string_view value) {
  constexpr std::size_t piece = 1 << 18;
  pending_.append(1, kind).append(value).append(1, '\n');
  if (pending_.size() >= piece) flush();
}

void RecordFile::flush() {
  const off_t whole_lines = lseek(file_.get(), 0, SEEK_END);
  for (std::string_view rest = pending_; !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      const int cause = errno;
      if (ftruncate(file_.get(), whole_lines) == 0) errno = cause;
      fail_system("write the records");
    }
    rest.remove_prefix(std::max<ssize_t>(written, 0));
  }
  pending_.clear();
}

bool RecordFile::has(char kind, std::string_view value) const {
  std::string lines = "\n";
  std::array<char, 4096> piece{};
  for (ssize_t length = 0;
       (length = pread(file_.get(), piece.data(), piece.size(), std::ssize(lines) - 1)) > 0;) {
    lines.append(piece.data(), length);
  }
  return lines.find(text('\n', kind, value, '\n')) != std::string::npos;
}

}  // namespace transom::tools
