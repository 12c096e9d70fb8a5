#include "launcher/spawner.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "bootstrap/wait_board.hpp"
#include "launcher/console.hpp"
#include "launcher/pipe.hpp"

namespace transom::launcher {
namespace {

constexpr rlim_t descriptors_per_rank = 3;
constexpr rlim_t spare_descriptors = 16;

void bind_self(const std::vector<int> &processors) {
  if (processors.empty()) return;
  std::vector<cpu_set_t> set(std::ranges::max(processors) / CPU_SETSIZE + 1);
  const std::size_t bytes = set.size() * sizeof(cpu_set_t);
  for (const int processor : processors) CPU_SET_S(processor, bytes, set.data());
  if (sched_setaffinity(0, bytes, set.data()) != 0) fail_system("bind to processors");
}

std::vector<std::string> environment_of(const Spawner::Job &job, int rank,
                                        const Executable &executable, int pmi) {
  Environment environment = executable.environment;
  environment["PMI_FD"] = text(pmi);
  environment["PMI_RANK"] = environment["MPI_LOCALRANKID"] = text(rank);
  environment["PMI_SIZE"] = environment["MPI_LOCALNRANKS"] = text(job.ranks);
  if (job.wait_board >= 0) environment[bootstrap::WaitBoard::variable] = text(job.wait_board);
  return assignments_of(environment);
}

}  // namespace

Spawner::Spawner(const sigset_t &signal_mask) : signal_mask_(signal_mask) {
  getrlimit(RLIMIT_NOFILE, &file_limit_);
  const rlimit raised{file_limit_.rlim_max, file_limit_.rlim_max};
  setrlimit(RLIMIT_NOFILE, &raised);
}

void Spawner::require_room(std::int64_t ranks) const {
  const rlim_t needed = descriptors_per_rank * ranks + spare_descriptors;
  if (needed > file_limit_.rlim_max) {
    fail(ErrorClass::other, ranks, " ranks need ", needed,
         " open files, but the hard limit (ulimit -Hn) is ", file_limit_.rlim_max);
  }
}

void Spawner::enter_rank(const Job &job, int rank, const Executable &executable,
                         const Spawned &ends) const {
  // The last resort, for when both processes of mpiexec are killed together.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent_) _exit(1);
  dup2(ends.out.get(), STDOUT_FILENO);
  dup2(ends.error.get(), STDERR_FILENO);
  setpgid(0, process_group_);
  if (rank != 0 || job.verdict >= 0) {
    close(STDIN_FILENO);
    if (open("/dev/null", O_RDONLY) != STDIN_FILENO) fail_system("open /dev/null");
  }
  fcntl(ends.pmi.get(), F_SETFD, 0);
  fcntl(job.wait_board, F_SETFD, 0);
  if (!executable.directory.empty() && chdir(executable.directory.c_str()) != 0) {
    fail_system(text("enter '", executable.directory, "'"));
  }
  setrlimit(RLIMIT_NOFILE, &file_limit_);
  sigprocmask(SIG_SETMASK, &signal_mask_, nullptr);
}

Spawned Spawner::spawn(const Job &job, int rank, const Executable &executable,
                       const std::vector<int> &processors) const {
  // The rank's socket is made first, so it gets the same low number each time.
  Spawned ours;
  Spawned theirs;
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    fail_system("create a socket");
  }
  theirs.pmi = FileDescriptor(sockets[0]);
  ours.pmi = FileDescriptor(sockets[1]);
  make_pipe(ours.out, theirs.out);
  make_pipe(ours.error, theirs.error);

  ours.process = fork();
  if (ours.process < 0) fail_system(text("start rank ", rank));
  if (ours.process > 0) return ours;
  try {
    bind_self(processors);
    const auto environment = environment_of(job, rank, executable, theirs.pmi.get());
    enter_rank(job, rank, executable, theirs);
    execvpe(executable.path.c_str(), pointers_to(executable.arguments).data(),
            pointers_to(environment).data());
    fail_system(
        text(errno == ENOENT ? "find the interpreter of '" : "run '", executable.path, "'"));
  } catch (const std::exception &error) {
    if (send(job.verdict, error.what(), std::strlen(error.what()), MSG_NOSIGNAL) < 0)
      say(error.what());
  }
  _exit(CannotRun::not_executable);
}

}  // namespace transom::launcher
