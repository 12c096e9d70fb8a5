#include "rma/adoption/idle_threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <vector>

#include "base/threads.hpp"
#include "rma/adoption/procfs.hpp"

namespace transom::rma::adoption {
namespace {

/// Room for a signal's frame below a stack pointer, and for the thread's own data above it.
constexpr std::uint64_t stack_margin = 64 << 10;

// In the library's own data, which no swap moves.
std::array<struct sigaction, NSIG> programs_actions;
std::atomic<bool> are_handlers_held{false};

void run_handler_after_swap(int number, siginfo_t *information, void *context) {
  // A bare call, which touches neither errno nor any lock.
  while (are_handlers_held) syscall(SYS_sched_yield);
  const struct sigaction &action = programs_actions[number];
  if ((action.sa_flags & SA_SIGINFO) != 0) return action.sa_sigaction(number, information, context);
  action.sa_handler(number);
}

/// Only a thread that runs can cause these.
bool is_fault(int number) {
  return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
         number == SIGTRAP || number == SIGSYS || number == SIGABRT;
}

struct Sleep {
  int thread;
  long switches;
  bool operator==(const Sleep &) const = default;
};

/// Nothing unless every other thread of the program sleeps in the required way.
std::optional<std::vector<Sleep>> list_sleeps(Pages pages) {
  const Pages near{pages.first - stack_margin, pages.end + stack_margin};
  std::vector<Sleep> sleeps;
  const bool are_all_asleep = all_numbers_in("/proc/self/task", [&](int thread) {
    if (thread == gettid() || is_library_thread(thread)) return true;
    ProcText contents;
    if (!read_thread_file(thread, "syscall", contents)) return false;
    const auto call = parse_futex_call(contents);
    if (!call || !call->is_private || !call->is_endless_wait ||
        near.contains(call->stack_pointer) || !read_thread_file(thread, "status", contents)) {
      return false;
    }
    constexpr std::string_view label = "\nvoluntary_ctxt_switches:";
    const char *switches = std::strstr(contents.data(), label.data());
    if (switches == nullptr || std::strstr(contents.data(), "\nState:\tS") == nullptr) return false;
    sleeps.push_back({thread, std::strtol(switches + label.size(), nullptr, 10)});
    return true;
  });
  return are_all_asleep ? std::optional(std::move(sleeps)) : std::nullopt;
}

/// Threads are seen one at a time. Two equal lists show a moment, between them, when all slept.
bool are_all_idle(Pages pages) {
  const auto first = list_sleeps(pages);
  return first && first == list_sleeps(pages);
}

}  // namespace

IdleThreads::IdleThreads(Pages pages, Nanoseconds patience) {
  sigemptyset(&held_);
  for (const auto limit = Clock::now() + patience; !are_all_idle(pages);) {
    if (Clock::now() >= limit) return;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  are_handlers_held = true;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    if (is_fault(number) || sigaction(number, nullptr, &action) != 0 ||
        action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
      continue;
    }
    // Putting such a handler back could undo its reset.
    if ((action.sa_flags & SA_RESETHAND) != 0) return;
    programs_actions[number] = action;
    // An alternate stack may share a page with the window.
    action.sa_flags = (action.sa_flags | SA_SIGINFO) & ~SA_ONSTACK;
    action.sa_sigaction = run_handler_after_swap;
    if (sigaction(number, &action, nullptr) != 0) return;
    sigaddset(&held_, number);
  }
  is_proven_ = are_all_idle(pages);
}

IdleThreads::~IdleThreads() {
  for (int number = 1; number < NSIG; ++number) {
    if (sigismember(&held_, number) == 1) sigaction(number, &programs_actions[number], nullptr);
  }
  are_handlers_held = false;
}

}  // namespace transom::rma::adoption
