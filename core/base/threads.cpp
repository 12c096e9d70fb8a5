#include "base/threads.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace transom {
namespace {

// Counted only while the kernel surely lists them, so the program's threads are never undercounted.
std::array<std::atomic<int>, 8> library_threads{};

std::atomic<int> *list_this_thread() {
  for (std::atomic<int> &entry : library_threads) {
    if (int vacant = 0; entry.compare_exchange_strong(vacant, gettid())) return &entry;
  }
  die("the library has started more threads than it allows for");
}

thread_local bool started_by_library = false;

}  // namespace

SignalBlock::SignalBlock() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous_);
}

SignalBlock::~SignalBlock() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

std::thread start_library_thread(const char *name, std::function<void()> body) {
  const SignalBlock inherited;
  std::atomic<bool> has_started{false};
  try {
    std::thread thread([name, body = std::move(body), &has_started] {
      started_by_library = true;
      std::atomic<int> *entry = list_this_thread();
      pthread_setname_np(pthread_self(), name);
      has_started = true;
      body();
      *entry = 0;
    });
    while (!has_started) std::this_thread::yield();
    return thread;
  } catch (const std::system_error &error) {
    errno = error.code().value();
    fail_system("start a thread");
  }
}

void ask_for_prompt_wakeups() {
  struct {
    std::uint32_t size, policy;
    std::uint64_t flags;
    std::int32_t nice;
    std::uint32_t priority;
    std::uint64_t runtime, deadline, period;
  } attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
  if (attributes.policy != SCHED_OTHER) return;
  attributes.runtime = 100'000;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

bool is_library_thread() { return started_by_library; }

int count_program_threads() {
  // The kernel gives this directory two links, and one more for each thread.
  struct stat status {};
  if (stat("/proc/self/task", &status) != 0 || status.st_nlink < 3) return -1;
  const auto ours =
      std::count_if(library_threads.begin(), library_threads.end(), [](int id) { return id != 0; });
  return static_cast<int>(status.st_nlink - 2 - ours);
}

}  // namespace transom
