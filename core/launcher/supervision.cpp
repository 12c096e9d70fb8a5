#include "launcher/supervision.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"
#include "launcher/console.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

std::optional<int> parent_of(int process) {
  const FileDescriptor file(open(text("/proc/", process, "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, 256> buffer{};
  if (!file || read(file.get(), buffer.data(), buffer.size() - 1) <= 0) return std::nullopt;
  // "pid (name) state parent ...", where the name may hold anything.
  const std::string_view line = buffer.data();
  const auto fields = split(line.substr(line.rfind(')') + 1), " ");
  return fields.size() > 1 ? bootstrap::parse_integer(fields[1]) : std::nullopt;
}

std::vector<pid_t> children() {
  siginfo_t ignored{};
  if (waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) return {};
  DIR *processes = opendir("/proc");
  if (processes == nullptr) return {};
  const pid_t self = getpid();
  std::vector<pid_t> found;
  while (const dirent *entry = readdir(processes)) {
    const auto process = bootstrap::parse_integer(entry->d_name);
    if (process && parent_of(*process) == self) found.push_back(*process);
  }
  closedir(processes);
  return found;
}

/// A killed child's children become ours, so this goes down one generation at a time. Only
/// children are signalled, because their numbers cannot be reused before we reap them.
void kill_descendants_except(const std::vector<pid_t> &spared) {
  for (;;) {
    std::vector<pid_t> killed = children();
    std::erase_if(killed, [&](pid_t child) {
      return std::ranges::count(spared, child) != 0 || kill(child, SIGKILL) != 0;
    });
    if (killed.empty()) return;
    for (const pid_t child : killed) waitpid(child, nullptr, 0);
  }
}

sigset_t handled_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2}) {
    sigaddset(&set, number);
  }
  // Under nohup it is ignored, and must stay so.
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&set, SIGHUP);
  return set;
}

[[noreturn]] void be_supervisor(FunctionRef<int(const Supervision &)> job,
                                const Supervision &supervision) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // So that "killall -9 mpiexec" leaves it to clean up.
  prctl(PR_SET_NAME, "transom-job");
  int status = 1;
  try {
    status = job(supervision);
  } catch (const std::exception &error) {
    kill_descendants();
    say(error.what());
  }
  _exit(status);
}

int be_front(pid_t supervisor, const sigset_t &handled, const std::vector<pid_t> &strangers) {
  int status = 0;
  int interruption = 0;
  while (waitpid(supervisor, &status, WNOHANG) != supervisor) {
    siginfo_t info{};
    const int number = sigwaitinfo(&handled, &info);
    if (number <= 0 || number == SIGCHLD) continue;
    if (number == SIGINT) interruption = number;
    sigqueue(supervisor, number, {.sival_int = info.si_code == SI_KERNEL ? sent_by_terminal : 0});
  }
  if (WIFSIGNALED(status)) {
    kill_descendants_except(strangers);
    say(text("the job's supervisor was killed by signal ", WTERMSIG(status), " (",
             strsignal(WTERMSIG(status)), ")"));
    return 128 + WTERMSIG(status);
  }
  // A terminal's signal can kill a rank before it gets to the supervisor.
  return interruption != 0 && WEXITSTATUS(status) != 0 ? 128 + interruption : WEXITSTATUS(status);
}

}  // namespace

void kill_descendants() { kill_descendants_except({}); }

int supervise(FunctionRef<int(const Supervision &)> job) {
  // If it were ignored, the kernel would discard the statuses of children.
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t handled = handled_signals();
  sigset_t blocked = handled;
  for (const int number : {SIGPIPE, SIGTTOU, SIGXFSZ}) sigaddset(&blocked, number);
  Supervision supervision{};
  sigprocmask(SIG_BLOCK, &blocked, &supervision.original_mask);

  supervision.signals = FileDescriptor(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  std::array<int, 2> lifeline{};
  if (!supervision.signals || pipe2(lifeline.data(), O_CLOEXEC) != 0) fail_system("open files");
  supervision.lifeline = FileDescriptor(lifeline[0]);

  // A shell that execs mpiexec leaves it the shell's own children, which are not the job's.
  const std::vector<pid_t> strangers = children();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t supervisor = fork();
  if (supervisor < 0) fail_system("start the job");
  if (supervisor == 0) {
    close(lifeline[1]);
    be_supervisor(job, supervision);
  }
  return be_front(supervisor, handled, strangers);
}

}  // namespace transom::launcher
