// A process that no launcher has started.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "bootstrap/clients.hpp"

namespace transom::bootstrap {
namespace {

constexpr int milliseconds_to_kill_children = 2000;

std::string path_of_own_mpiexec() {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(path_of_own_mpiexec), &library);
  const std::unique_ptr<char, decltype(&std::free)> real(realpath(library.dli_fname, nullptr),
                                                         std::free);
  const std::string_view path = real ? real.get() : library.dli_fname;
  return text(path.substr(0, path.rfind('/')), "/../bin/mpiexec");
}

/// Returns this process's end of the connection.
FileDescriptor start_mpiexec() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_system("create a socket");
  }
  FileDescriptor ours(ends[0]);
  const FileDescriptor theirs(ends[1]);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), serving_descriptor);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::string path = path_of_own_mpiexec();
  std::string option = serving_option;
  const std::array<char *, 3> words{path.data(), option.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawn(&child, path.c_str(), &files, &attributes, words.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) fail_system(text("run '", path, "', which a program without a launcher needs"));
  // It leaves the work to a child of its own, so that the program's wait() never meets it.
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  return ours;
}

class Alone final : public Bootstrap {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  int application_number() const override { return 0; }
  int host_of(int /*rank*/) const override { return 0; }
  int universe_size() override { return std::max(2, count_processors()); }

  void put(std::string_view key, std::string_view value) override {
    values_[std::string(key)] = value;
  }
  void fence() override {}
  std::string get(int rank, std::string_view key) override {
    const auto found = values_.find(key);
    if (rank != 0 || found == values_.end()) fail_unpublished(rank, key);
    return found->second;
  }

  ProcessManager &manager() override {
    const std::lock_guard guard(mutex_);
    if (!mpiexec_) {
      FileDescriptor socket = start_mpiexec();
      const int number = socket.get();
      mpiexec_ = connect_pmi(std::move(socket));
      socket_ = number;
    }
    return mpiexec_->manager();
  }

  /// As with a launcher, nothing that the job has spawned outlives it.
  void finalize() override {
    if (socket_ < 0) return;
    mpiexec_->finalize();
    await_end_of_mpiexec(-1);
    socket_ = -1;
    mpiexec_.reset();
  }

  void abort(int status) override {
    std::fflush(nullptr);
    if (shutdown(socket_, SHUT_WR) == 0) await_end_of_mpiexec(milliseconds_to_kill_children);
    _exit(exit_status_of_abort(status));
  }

 private:
  void await_end_of_mpiexec(int milliseconds) const {
    pollfd hang_up{socket_, 0, 0};
    TEMP_FAILURE_RETRY(poll(&hang_up, 1, milliseconds));
  }

  std::map<std::string, std::string, std::less<>> values_;
  std::mutex mutex_;
  std::unique_ptr<Bootstrap> mpiexec_;
  std::atomic<int> socket_{-1};
};

}  // namespace

std::unique_ptr<Bootstrap> run_alone() { return std::make_unique<Alone>(); }

}  // namespace transom::bootstrap
