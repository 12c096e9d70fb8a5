#include "base/sites/crashes.hpp"

#include <execinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string>

#include "base/sites/modules.hpp"
#include "base/text.hpp"

// After a crash the heap may be damaged or locked. So the handler allocates nothing, and another
// program looks up the source lines.
namespace transom::sites {
namespace {

constexpr int most_frames = 48;
/// The handler and the kernel's trampoline.
constexpr int handler_frames = 2;

struct CrashReporter {
  pid_t process = getpid();
  std::string heading;
  std::string helper;
  std::array<void *, most_frames> frames{};
  std::array<std::array<char, 20>, most_frames> addresses{};
  /// The helper, the heading, the signal's name, and an address and a path for each frame.
  std::array<const char *, 2 * most_frames + 4> arguments{};
};

CrashReporter *crash_reporter = nullptr;

bool run_helper(const char *const *arguments) {
  std::array<char *, 1> no_environment{};
  const pid_t child = vfork();
  if (child == 0) {
    execve(arguments[0], const_cast<char *const *>(arguments), no_environment.data());
    _exit(1);
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return child > 0 && status == 0;
}

void on_crash(int number, siginfo_t *info, void * /*context*/) {
  static std::atomic<bool> has_crashed{false};
  CrashReporter &reporter = *crash_reporter;
  const bool is_own =
      getpid() == reporter.process && (info->si_code > 0 || info->si_pid == getpid());
  if (is_own && has_crashed.exchange(true)) {
    // Another thread is reporting, and will end the process.
    sleep(30);
  } else if (is_own) {
    const int count = backtrace(reporter.frames.data(), most_frames);
    const char **next = reporter.arguments.data();
    *next++ = reporter.helper.c_str();
    *next++ = reporter.heading.c_str();
    *next++ = sigabbrev_np(number);
    for (int index = handler_frames; index < count; ++index) {
      // Only the first is the instruction itself; the others are return addresses.
      const auto address =
          reinterpret_cast<std::uintptr_t>(reporter.frames[index]) - (index > handler_frames);
      const Module module = module_of(address);
      auto &digits = reporter.addresses[index];
      std::to_chars(digits.data(), &digits.back(), address - module.bias, 16);
      *next++ = digits.data();
      *next++ = module.path != nullptr ? module.full_path() : "?";
    }
    if (!run_helper(reporter.arguments.data()))
      backtrace_symbols_fd(reporter.frames.data(), count, STDERR_FILENO);
  }
  std::signal(number, SIG_DFL);
  raise(number);
}

/// So that the handler can run after the stack has overflowed.
void provide_signal_stack() {
  constexpr std::size_t bytes = 128 << 10;
  stack_t present{};
  if (sigaltstack(nullptr, &present) != 0 || (present.ss_flags & SS_DISABLE) == 0) return;
  static std::array<char, bytes> memory;
  const stack_t stack{memory.data(), 0, bytes};
  sigaltstack(&stack, nullptr);
}

bool is_traced() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (int tracer = 0; word == "TracerPid:" && status >> tracer) return tracer != 0;
  }
  return false;
}

}  // namespace

void explain_crashes(int rank) {
  const std::string_view library =
      module_of(reinterpret_cast<std::uintptr_t>(&explain_crashes)).full_path();
  crash_reporter = new CrashReporter{
      .heading = text("Transom: rank ", rank),
      .helper = text(library.substr(0, library.rfind('/') + 1), "transom-backtrace")};
  // The first call loads the unwinder.
  backtrace(crash_reporter->frames.data(), 1);

  struct sigaction action {};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  constexpr std::array crashes{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  // A fault in the handler then ends the process, where it would wait for its own report.
  for (const int number : crashes) sigaddset(&action.sa_mask, number);
  for (const int number : crashes) {
    struct sigaction present {};
    if (sigaction(number, nullptr, &present) != 0 || present.sa_handler != SIG_DFL) continue;
    if (number == SIGSEGV) provide_signal_stack();
    sigaction(number, &action, nullptr);
  }
}

void stop_in_debugger() {
  if (!is_traced()) return;
  // A debugger stops even at an ignored signal, while a tracer such as strace passes it on.
  std::signal(SIGTRAP, SIG_IGN);
  raise(SIGTRAP);
}

}  // namespace transom::sites
