#include "processes/names.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <mutex>
#include <thread>

#include "base/error.hpp"
#include "processes/lifecycle.hpp"

namespace transom::processes {
namespace {

constexpr const char *directory_variable = "TRANSOM_NAME_DIRECTORY";
/// A lookup holds a lock for a moment.
constexpr int attempts_to_lock = 50;
constexpr std::chrono::milliseconds pause_between_attempts{2};

/// A file for each name. Its publisher keeps it locked, so one that a killed job has left is void.
class NameFiles {
 public:
  bool publish(const std::string &path, std::string_view port) {
    for (int attempt = 0; attempt < attempts_to_lock; ++attempt) {
      FileDescriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
      if (!file) fail_system(text("write '", path, "'"));
      if (!try_lock(file, LOCK_EX, path) || !is_own_and_linked(file)) {
        std::this_thread::sleep_for(pause_between_attempts);
        continue;
      }
      const std::string line = text(port, '\0');
      if (ftruncate(file.get(), 0) != 0 ||
          write(file.get(), line.data(), line.size()) != std::ssize(line) ||
          fdatasync(file.get()) != 0) {
        fail_system(text("write '", path, "'"));
      }
      const std::lock_guard guard(mutex_);
      published_[path] = std::move(file);
      return true;
    }
    return false;
  }

  static std::optional<std::string> look_up(const std::string &path) {
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    if (!file && errno != ENOENT) fail_system(text("read '", path, "'"));
    if (!file || !is_own_and_linked(file) || try_lock(file, LOCK_SH, path)) return std::nullopt;
    std::array<char, 2048> line{};
    const ssize_t length = read(file.get(), line.data(), line.size());
    if (length <= 0 || line[length - 1] != '\0') return std::nullopt;
    return line.data();
  }

  bool unpublish(const std::string &path) {
    const std::lock_guard guard(mutex_);
    const auto entry = published_.extract(path);
    return entry && unlink(path.c_str()) == 0;
  }

  void unpublish_all() {
    const std::lock_guard guard(mutex_);
    for (const auto &[path, file] : std::exchange(published_, {})) unlink(path.c_str());
  }

 private:
  static bool try_lock(const FileDescriptor &file, int kind, const std::string &path) {
    if (flock(file.get(), kind | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) fail_system(text("lock '", path, "'"));
    return false;
  }

  static bool is_own_and_linked(const FileDescriptor &file) {
    struct stat status {};
    return fstat(file.get(), &status) == 0 && status.st_uid == geteuid() && status.st_nlink > 0;
  }

  std::mutex mutex_;
  std::map<std::string, FileDescriptor> published_;
};

NameFiles &name_files() {
  static auto *files = new NameFiles;
  return *files;
}

/// Empty if the launcher keeps the names.
std::string file_for(std::string_view service) {
  const char *directory = std::getenv(directory_variable);
  if (directory == nullptr || *directory == '\0') return {};
  return bootstrap::absolute(
      text(directory, "/transom-name-", geteuid(), '-', Hex{hash_of(service)}));
}

std::optional<std::string> find_name(std::string_view service) {
  const std::string path = file_for(service);
  return path.empty() ? launcher().manager().look_up_name(service) : NameFiles::look_up(path);
}

}  // namespace

void publish_name(std::string_view service, std::string_view port) {
  const std::string path = file_for(service);
  if (path.empty() ? launcher().manager().publish_name(service, port)
                   : name_files().publish(path, port)) {
    return;
  }
  fail(ErrorClass::service, "'", service, "' is published already");
}

std::string look_up_name(std::string_view service) {
  if (auto port = find_name(service)) return std::move(*port);
  fail(ErrorClass::name, "'", service, "' is not published",
       file_for(service).empty()
           ? text("; jobs under different launchers share names through ", directory_variable)
           : "");
}

void unpublish_name(std::string_view service, std::string_view port) {
  const std::string path = file_for(service);
  if (find_name(service) == port && (path.empty() ? launcher().manager().unpublish_name(service)
                                                  : name_files().unpublish(path))) {
    return;
  }
  fail(ErrorClass::service, "this process has not published that port as '", service, "'");
}

void withdraw_name_files() { name_files().unpublish_all(); }

}  // namespace transom::processes
