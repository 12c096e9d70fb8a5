#include "blocking.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <string_view>

namespace transom::python {
namespace {

enum class MainThread { running, in_call, interrupted_in_call };

std::atomic<MainThread> main_thread_state = MainThread::running;
PyThreadState *main_thread = nullptr;
struct sigaction python_action;
timer_t grace_timer;
pid_t timer_owner;  // a forked child inherits no timers

void on_interrupt(int number, siginfo_t *info, void * /*context*/) {
  if (info->si_code != SI_TIMER) {
    auto expected = MainThread::in_call;
    if (main_thread_state.compare_exchange_strong(expected, MainThread::interrupted_in_call) &&
        getpid() == timer_owner) {
      const itimerspec grace{.it_interval = {}, .it_value = {.tv_sec = 1, .tv_nsec = 0}};
      timer_settime(grace_timer, 0, &grace, nullptr);
    }
    python_action.sa_handler(number);
  } else if (main_thread_state == MainThread::interrupted_in_call) {
    constexpr std::string_view message = "KeyboardInterrupt while blocked in an MPI call\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
}

// Python ends a daemon thread that asks for the lock during shutdown by unwinding its stack, which
// would run our destructors without the lock. Such a thread sleeps until the process exits.
struct ParkOnUnwind {
  bool is_armed = true;
  ~ParkOnUnwind() {
    while (is_armed) pause();
  }
};

}  // namespace

PyThreadState *ReleasedGil::release() {
  PyThreadState *thread = PyEval_SaveThread();
  if (thread == main_thread)
    main_thread_state.store(MainThread::in_call, std::memory_order_relaxed);
  return thread;
}

void ReleasedGil::reacquire(PyThreadState *thread) {
  if (thread == main_thread)
    main_thread_state.store(MainThread::running, std::memory_order_relaxed);
  ParkOnUnwind park;
  PyEval_RestoreThread(thread);
  park.is_armed = false;
}

void GilUntilWait::install_hook() {
  if (!is_transom()) return;
  const auto hook = [] {
    if (GilUntilWait *holder = std::exchange(holder_, nullptr)) holder->thread_ = release();
  };
  using Setter = decltype(&MPIX_Set_wait_hook);
  is_hooked_ = reinterpret_cast<Setter>(find_extension("MPIX_Set_wait_hook"))(hook) == MPI_SUCCESS;
}

void end_blocked_calls_on_interrupt() {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGINT;
  if (main_thread != nullptr || sigaction(SIGINT, nullptr, &python_action) != 0) return;
  // Another library has put its own handler in place of Python's.
  if ((python_action.sa_flags & SA_SIGINFO) != 0 || python_action.sa_handler == SIG_DFL ||
      python_action.sa_handler == SIG_IGN) {
    return;
  }
  if (timer_create(CLOCK_MONOTONIC, &event, &grace_timer) != 0) return;
  timer_owner = getpid();
  main_thread = PyThreadState_Get();
  struct sigaction action = python_action;
  action.sa_flags |= SA_SIGINFO;
  action.sa_sigaction = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
}

}  // namespace transom::python
