// A process cannot trace its own threads, so a child that shares its memory does. The child sends
// no signal when it ends, which hides it from the program's wait() and its SIGCHLD handler.
#include "memory/system/stopped_threads.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <csignal>

#include "base/waiting.hpp"
#include "memory/system/interrupted_calls.hpp"
#include "memory/system/libc.hpp"
#include "memory/system/procfs.hpp"
#include "memory/system/raw_call.hpp"

namespace transom::memory {
namespace {

/// For a thread that the kernel does not let go, as in a slow file system.
constexpr Nanoseconds patience_for_stops = std::chrono::seconds(2);
constexpr const char *tracing_denied =
    "the threads cannot be stopped for the swap, since a debugger is attached or ptrace is denied; "
    "allow it (in the seccomp profile, and with kernel.yama.ptrace_scope at most 1), or take the "
    "memory from MPI_Alloc_mem";

/// Mapped on its own, so that it is never among the pages that the helper swaps.
struct HelperMemory {
  alignas(64) std::array<std::byte, 256 << 10> stack;
  std::array<StoppedThread, 8192> threads;
  const char *refusal;
  std::atomic<bool> may_start;
};

int (*libc_clone)(int (*)(void *), void *, int, void *, ...) = nullptr;
const char *standing_refusal = "MPI has not started";
HelperMemory *helper_memory = nullptr;
/// Yama lets a child trace its parent only by invitation, which replaces any that the program gave.
bool needs_invitation = false;

struct Errand {
  FunctionRef<void(StoppedThreads)> work;
  FunctionRef<void()> unblock;
  const ProcFile &tasks;
};

class Tracer {
 public:
  explicit Tracer(const Errand &errand) : errand_(errand) {}

  /// The first thread goes first: while it is traced, the kernel queues even ignored signals.
  ~Tracer() {
    for (const StoppedThread &thread : threads()) {
      resume_call(thread.id, [&] { return has_signal_to_handle(thread); });
      raw_call(SYS_ptrace, PTRACE_DETACH, thread.id, 0, thread.signal);
    }
  }
  Tracer(const Tracer &) = delete;
  Tracer &operator=(const Tracer &) = delete;

  std::span<StoppedThread> threads() const { return {helper_memory->threads.data(), count_}; }

  const char *stop_all() {
    const Clock::time_point deadline = Clock::now() + patience_for_stops;
    const char *refusal = nullptr;
    while (Clock::now() < deadline) {
      // Only when all known threads stand still does a list without new ones prove anything.
      const bool were_all_stopped = running_ == 0;
      const std::size_t known = count_;
      if (refusal == nullptr && !seize_new_threads()) refusal = tracing_denied;
      if (were_all_stopped && count_ == known && (refusal != nullptr || is_count_right())) {
        return refusal;
      }
      if (count_ == known) errand_.unblock();
      collect_stops();
    }
    return "a thread did not stop for the swap";
  }

 private:
  StoppedThread *find(long id) {
    const auto found = std::ranges::find(threads(), id, &StoppedThread::id);
    return found == threads().end() ? nullptr : &*found;
  }

  bool has_ended(const char *name) const {
    const ProcFile directory(errand_.tasks, name);
    return !ProcFile(directory, "status").all_lines([](std::string_view line) {
      return !line.starts_with("State:\tZ") && !line.starts_with("State:\tX");
    });
  }

  bool has_signal_to_handle(const StoppedThread &thread) const {
    std::array<char, 16> name{};
    std::to_chars(name.begin(), name.end() - 1, thread.id);
    std::uint64_t pending = thread.signal != 0 ? std::uint64_t{1} << (thread.signal - 1) : 0;
    std::uint64_t wanted = ~std::uint64_t{0};
    ProcFile(ProcFile(errand_.tasks, name.data()), "status").all_lines([&](std::string_view line) {
      const std::string_view key = line.substr(0, 7);
      line.remove_prefix(key.size());
      if (key == "SigPnd:" || key == "ShdPnd:") pending |= take_number(line, 16);
      if (key == "SigBlk:") wanted &= ~take_number(line, 16);
      if (key == "SigCgt:") wanted &= take_number(line, 16);
      return true;
    });
    return (pending & wanted) != 0;
  }

  bool seize_new_threads() {
    ended_ = 0;
    return errand_.tasks.all_entries([&](int id, const char *name) {
      if (find(id) != nullptr) return true;
      if (count_ == helper_memory->threads.size()) return false;
      if (raw_call(SYS_ptrace, PTRACE_SEIZE, id, 0, 0) != 0) {
        ++ended_;
        return has_ended(name);
      }
      raw_call(SYS_ptrace, PTRACE_INTERRUPT, id, 0, 0);
      helper_memory->threads[count_++] = {id, 0, false, 0};
      ++running_;
      return true;
    });
  }

  /// The list may skip a thread when another ends. The directory has a link for each, and two more.
  bool is_count_right() const {
    struct stat status {};
    raw_call(SYS_fstat, errand_.tasks.descriptor(), &status);
    return ended_ <= 1 && status.st_nlink == count_ + ended_ + 2;
  }

  /// Returns when all have stopped, or none has for a millisecond.
  void collect_stops() {
    const std::uint64_t child_signal = std::uint64_t{1} << (SIGCHLD - 1);
    const timespec moment{0, 1'000'000};
    while (true) {
      int status = 0;
      const long id = raw_call(SYS_wait4, -1, &status, __WALL | WNOHANG, 0);
      if (StoppedThread *thread = id > 0 ? find(id) : nullptr) {
        note_status(*thread, status);
      } else if (running_ == 0 || raw_call(SYS_rt_sigtimedwait, &child_signal, 0, &moment,
                                           sizeof child_signal) < 0) {
        return;
      }
    }
  }

  void note_status(StoppedThread &thread, int status) {
    if (!std::exchange(thread.is_stopped, true)) --running_;
    if (!WIFSTOPPED(status)) {
      thread = helper_memory->threads[--count_];
      return;
    }
    if (status >> 16 != PTRACE_EVENT_STOP) thread.signal = WSTOPSIG(status);
    thread.control_block = hide_interruption(thread.id);
  }

  const Errand &errand_;
  std::size_t count_ = 0;
  std::size_t running_ = 0;
  std::size_t ended_ = 0;
};

int run_helper(void *errand_address) {
  raw_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
  // The program may ignore SIGCHLD, which tells the helper of each stop.
  const std::array<long, 4> default_action{};
  raw_call(SYS_rt_sigaction, SIGCHLD, default_action.data(), 0, sizeof(long));
  while (!helper_memory->may_start) raw_call(SYS_sched_yield);

  const auto &errand = *static_cast<const Errand *>(errand_address);
  Tracer tracer(errand);
  const char *refusal = tracer.stop_all();
  if (refusal == nullptr) errand.work(tracer.threads());
  helper_memory->refusal = refusal;
  return 0;
}

const char *send_helper(Errand &errand) {
  helper_memory->refusal = tracing_denied;
  helper_memory->may_start = !needs_invitation;
  const int saved_errno = errno;
  const long helper = libc_clone(run_helper, helper_memory->stack.end(),
                                 CLONE_VM | CLONE_FILES | CLONE_FS | CLONE_UNTRACED, &errand);
  errno = saved_errno;
  if (helper < 0) return "no helper process could be started for the swap";
  if (needs_invitation) {
    raw_call(SYS_prctl, PR_SET_PTRACER, helper);
    helper_memory->may_start = true;
  }
  while (raw_call(SYS_wait4, helper, 0, __WCLONE, 0) == -EINTR) {
  }
  return helper_memory->refusal;
}

/// In a /proc of another namespace, the threads' numbers would name other processes.
bool is_proc_ours() {
  std::array<char, 16> name{};
  raw_call(SYS_readlinkat, 0, "/proc/self", name.data(), name.size() - 1);
  std::string_view digits = name.data();
  return static_cast<long>(take_number(digits, 10)) == raw_call(SYS_getpid);
}

}  // namespace

void prepare_to_stop_threads() {
  libc_clone = reinterpret_cast<decltype(libc_clone)>(libc_symbol("clone"));
  standing_refusal = objection_to_platform();
}

const char *with_threads_stopped(FunctionRef<void(StoppedThreads)> work,
                                 FunctionRef<void()> unblock) {
  if (standing_refusal != nullptr) return standing_refusal;
  if (helper_memory == nullptr) {
    helper_memory =
        reinterpret_cast<HelperMemory *>(pointer_to(raw_anonymous(0, sizeof(HelperMemory))));
    if (helper_memory == nullptr) return "there is no address space for a helper process";
  }
  const ProcFile tasks("/proc/self/task");
  if (!tasks || !is_proc_ours()) return "/proc/self/task cannot be read";
  Errand errand{work, unblock, tasks};
  const char *refusal = send_helper(errand);
  if (refusal != tracing_denied || needs_invitation) return refusal;
  needs_invitation = ProcFile("/proc/sys/kernel/yama/ptrace_scope").all_lines([](auto line) {
    return line == "1";
  });
  return needs_invitation ? send_helper(errand) : refusal;
}

std::uint64_t next_instruction_of([[maybe_unused]] const StoppedThread &thread) {
#if defined(__x86_64__)
  user_regs_struct registers{};
  raw_call(SYS_ptrace, PTRACE_GETREGS, thread.id, 0, &registers);
  return registers.rip;
#else
  return 0;
#endif
}

}  // namespace transom::memory
