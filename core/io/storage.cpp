#include "io/storage.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <optional>
#include <system_error>

#include "base/error.hpp"

namespace transom::io {
namespace {

ErrorClass class_of(int code) {
  switch (code) {
    case EACCES:
    case EPERM:
      return ErrorClass::access;
    case ENOENT:
      return ErrorClass::no_such_file;
    case EEXIST:
      return ErrorClass::file_exists;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
      return ErrorClass::bad_file;
    case EBUSY:
    case ETXTBSY:
      return ErrorClass::file_in_use;
    case EROFS:
      return ErrorClass::read_only;
    case ENOSPC:
      return ErrorClass::no_space;
    case EDQUOT:
    case EFBIG:
      return ErrorClass::quota;
    default:
      return ErrorClass::io;
  }
}

const char *advice_on(int code) {
  switch (code) {
    case EFBIG:
      return " (the limit is ulimit -f, or the file system's)";
    case EMFILE:
      return " (the limit is ulimit -n)";
    case ENOLCK:
      return " (NFS needs its lock service, and Lustre the mount option flock)";
    case ESPIPE:
      return " (a pipe or a terminal has no offsets)";
    default:
      return "";
  }
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail_to(int code, const Parts &...action) {
  fail(class_of(code),
       text("cannot ", action..., ": ", std::generic_category().message(code), advice_on(code)));
}

/// An error's text has a fixed room, and the cause must fit after the path.
std::string in_quotes(std::string_view path) {
  constexpr std::size_t longest = 240;
  if (path.size() <= longest) return text("'", path, "'");
  return text("'...", path.substr(path.size() - longest), "'");
}

template <class Call>
auto uninterrupted(Call call) {
  while (true) {
    const auto result = call();
    if (result >= 0 || errno != EINTR) return result;
  }
}

struct Location {
  std::string path;
  std::optional<FileSystem> file_system;
};

/// Programs written for ROMIO name the file system before a colon, or in the environment.
Location locate(std::string_view name) {
  const auto located = [&](std::string_view prefix,
                           std::string_view path) -> std::optional<Location> {
    const std::string kind = normalised(prefix.substr(0, prefix.find(':')));
    if (kind == "ufs" || kind == "xfs") return {{std::string(path), {}}};
    if (kind == "nfs") return {{std::string(path), FileSystem::nfs}};
    if (kind == "lustre" || kind == "gpfs" || kind == "panfs") {
      return {{std::string(path), FileSystem::parallel}};
    }
    for (const char *driver : {"daos", "ime", "pvfs2", "quobyte", "testfs"}) {
      if (kind != driver) continue;
      fail(ErrorClass::io, "a driver for ", kind, " is asked for ", in_quotes(path),
           ", but files are reached only through POSIX: give the path on a mounted file system");
    }
    return std::nullopt;
  };
  std::optional<Location> location;
  if (const std::size_t colon = name.find(':'); colon != std::string_view::npos) {
    location = located(name, name.substr(colon + 1));
  }
  if (const char *forced = std::getenv("ROMIO_FSTYPE_FORCE"); forced != nullptr && !location) {
    location = located(forced, name);
  }
  return location.value_or(Location{std::string(name), {}});
}

FileSystem file_system_of(int descriptor) {
  struct statfs status {};
  if (fstatfs(descriptor, &status) != 0) return FileSystem::parallel;
  switch (static_cast<std::uint32_t>(status.f_type)) {
    case BTRFS_SUPER_MAGIC:
    case EXT4_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
    case OVERLAYFS_SUPER_MAGIC:
    case TMPFS_MAGIC:
    case XFS_SUPER_MAGIC:
      return FileSystem::local;
    case NFS_SUPER_MAGIC:
      return FileSystem::nfs;
    default:
      return FileSystem::parallel;
  }
}

std::string absolute(const std::string &path) {
  std::array<char, PATH_MAX> directory{};
  if (path.starts_with('/') || getcwd(directory.data(), directory.size()) == nullptr) return path;
  return text(directory.data(), "/", path);
}

void unlink_path(const std::string &path) {
  if (unlink(path.c_str()) == 0) return;
  const int code = errno;
  fail_to(code, "delete ", in_quotes(path));
}

}  // namespace

Storage::Storage(std::string_view name, int flags, mode_t permissions) {
  const Location location = locate(name);
  description_ = in_quotes(location.path);
  absolute_path_ = absolute(location.path);
  const auto open_with = [&](int access) {
    const int all_flags = (flags & ~O_ACCMODE) | access | O_CLOEXEC | O_NOCTTY;
    return uninterrupted([&] { return open(location.path.c_str(), all_flags, permissions); });
  };
  // A mapping and a read lock need the right to read, so it is taken where it is to be had.
  int access = (flags & O_ACCMODE) == O_RDONLY ? O_RDONLY : O_RDWR;
  int number = open_with(access);
  if (number < 0 && errno == EACCES && (flags & O_ACCMODE) == O_WRONLY) {
    access = O_WRONLY;
    number = open_with(access);
  }
  if (number < 0) fail_to(errno, (flags & O_CREAT) != 0 ? "create " : "open ", description_);
  descriptor_ = FileDescriptor(number);

  struct stat status {};
  if (fstat(number, &status) != 0) fail_to(errno, "examine ", description_);
  if (S_ISDIR(status.st_mode)) fail_to(EISDIR, "open ", description_);
  is_regular_ = S_ISREG(status.st_mode);
  is_readable_ = access != O_WRONLY;
  block_size_ = std::max<std::int64_t>(status.st_blksize, 1);
  file_system_ = location.file_system ? *location.file_system : file_system_of(number);
  is_mappable_ = is_regular_ && access == O_RDWR && file_system_ == FileSystem::local;
}

std::int64_t Storage::buffer_bytes(Direction direction) const {
  const std::int64_t chosen =
      direction == Direction::read ? read_buffer_bytes_ : write_buffer_bytes_;
  if (chosen > 0) return chosen;
  // A local buffer stays in the processor's cache. A remote file system wants long requests.
  if (file_system_ == FileSystem::local) return 256 << 10;
  return std::clamp<std::int64_t>(block_size_, 4 << 20, 64 << 20);
}

void Storage::set_buffer_bytes(std::int64_t for_reads, std::int64_t for_writes) {
  read_buffer_bytes_ = for_reads;
  write_buffer_bytes_ = for_writes;
}

void Storage::remove(std::string_view name) { unlink_path(locate(name).path); }

void Storage::remove() const { unlink_path(absolute_path_); }

std::int64_t Storage::read(std::int64_t offset, std::byte *to, std::int64_t bytes) const {
  std::int64_t done = 0;
  while (done < bytes) {
    const auto moved =
        uninterrupted([&] { return pread(descriptor(), to + done, bytes - done, offset + done); });
    if (moved == 0) break;
    if (moved < 0) {
      fail_to(errno, "read ", bytes - done, " bytes at offset ", offset + done, " of ",
              description_);
    }
    done += moved;
  }
  return done;
}

void Storage::write(std::int64_t offset, const std::byte *from, std::int64_t bytes) {
  for (std::int64_t done = 0; done < bytes;) {
    const auto moved = uninterrupted(
        [&] { return pwrite(descriptor(), from + done, bytes - done, offset + done); });
    if (moved <= 0) {
      fail_to(moved < 0 ? errno : EIO, "write ", bytes - done, " bytes at offset ", offset + done,
              " of ", description_);
    }
    note_write();
    done += moved;
  }
}

std::int64_t Storage::size() {
  const Lock lock(*this, Direction::read, {});
  struct stat status {};
  if (fstat(descriptor(), &status) != 0) fail_to(errno, "examine ", description_);
  return status.st_size;
}

void Storage::resize(std::int64_t size) {
  if (uninterrupted([&] { return ftruncate(descriptor(), size); }) != 0) {
    fail_to(errno, "set the size of ", description_, " to ", size, " bytes");
  }
  is_dirty_ = true;
}

void Storage::preallocate(std::int64_t size) {
  if (size == 0) return;
  int code = EINTR;
  while (code == EINTR) code = posix_fallocate(descriptor(), 0, size);
  if (code != 0) fail_to(code, "reserve ", size, " bytes for ", description_);
  is_dirty_ = true;
}

void Storage::sync() {
  // A device such as /dev/null has nothing to store.
  if (is_dirty_.exchange(false) && uninterrupted([&] { return fdatasync(descriptor()); }) != 0 &&
      (errno != EINVAL || is_regular_)) {
    sync_failure_ = errno;
  }
  if (sync_failure_ == 0) return;
  fail_to(sync_failure_, "store what was written to ", description_);
}

void Storage::close() {
  // Linux frees the descriptor even when close fails, so it is never tried again.
  if (::close(descriptor_.release()) != 0 && errno != EINTR) fail_to(errno, "close ", description_);
}

bool Storage::set_lock(short type, Span span) const {
  struct flock request {};
  request.l_type = type;
  request.l_whence = SEEK_SET;
  request.l_start = span.first;
  request.l_len = span.end - span.first;
  // A classic lock would end whenever the process closed any descriptor of the file.
  return uninterrupted([&] { return fcntl(descriptor(), F_OFD_SETLKW, &request); }) == 0;
}

Storage::Lock::Lock(Storage &storage, Direction direction, Span span, bool is_wanted)
    : storage_(storage) {
  const bool is_nfs = storage.file_system_ == FileSystem::nfs;
  if (!is_wanted && !is_nfs) return;
  // Open MPI's authors found that locks on ranges are not enough on every NFS server.
  if (is_nfs) span = {};
  turn_ = std::unique_lock(storage.lock_mutex_);
  const bool is_shared = direction == Direction::read && storage.is_readable_;
  if (storage.set_lock(is_shared ? F_RDLCK : F_WRLCK, span)) return;
  fail_to(errno == ENOSYS || errno == EOPNOTSUPP ? ENOLCK : errno, "lock ", storage.description_);
}

Storage::Lock::~Lock() {
  if (turn_) storage_.set_lock(F_UNLCK, {});
}

}  // namespace transom::io
