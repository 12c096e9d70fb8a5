#pragma once

#include <csignal>
#include <functional>
#include <thread>

namespace transom {

/// Holds back all signals from this thread for a scope.
class SignalBlock {
 public:
  SignalBlock();
  ~SignalBlock();
  SignalBlock(const SignalBlock &) = delete;
  SignalBlock &operator=(const SignalBlock &) = delete;

 private:
  sigset_t previous_{};
};

/// Starts a thread of the library's own, which never runs the program's signal handlers.
std::thread start_library_thread(const char *name, std::function<void()> body);

/// A short time slice lets a waking thread pre-empt one that computes, from Linux 6.12 on.
void ask_for_prompt_wakeups();

bool is_library_thread();

/// The threads of this process that the library did not start, or -1 if that cannot be learnt.
int count_program_threads();

}  // namespace transom
