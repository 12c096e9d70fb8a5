#include "base/membarrier.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <thread>

namespace transom::membarrier {
namespace {

bool run(int command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

}  // namespace

bool is_available() {
  static const bool is_registered = run(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
                                    run(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED);
  return is_registered;
}

bool try_fence(Scope scope) {
  if (scope == Scope::own_threads) return run(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
  if (!run(MEMBARRIER_CMD_GLOBAL_EXPEDITED)) return false;
  // Linux skips a processor on which a thread has exited, for as long as that thread's process
  // stays there. So this also waits many times longer than a store stays in a processor's buffer.
  const auto drained_at = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
  while (std::chrono::steady_clock::now() < drained_at) {
  }
  return true;
}

void fence(Scope scope) {
  // Two ticks of the slowest timer. Only a seccomp filter that came late leads here.
  if (!try_fence(scope)) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace transom::membarrier
