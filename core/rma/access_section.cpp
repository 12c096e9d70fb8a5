#include "rma/access_section.hpp"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "transport/host_file.hpp"

namespace transom::rma {
namespace {

std::mutex roll_mutex;

std::vector<ThreadState *> &roll() {
  static auto *threads = new std::vector<ThreadState *>;
  return *threads;
}

/// Takes a thread off the roll when it ends. Unlike a thread_local's destructor, a key's runs again
/// if the program's own destructors enrol the thread once more.
void leave_roll(void *state) {
  // In the child of a fork, the mutex may belong to a thread that is gone.
  if (!transport::host_file::is_open()) return;
  const std::lock_guard guard(roll_mutex);
  std::erase(roll(), state);
  this_thread.sections = 0;
}

pthread_key_t roll_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    errno = pthread_key_create(&made, leave_roll);
    if (errno != 0) fail_system("make a thread-specific key");
    return made;
  }();
  return key;
}

long membarrier(int command) { return syscall(SYS_membarrier, command, 0, 0); }

}  // namespace

void enrol_thread() {
  if (this_thread.sections.load(std::memory_order_relaxed) != 0) return;
  pthread_setspecific(roll_key(), &this_thread);
  const std::lock_guard guard(roll_mutex);
  roll().push_back(&this_thread);
  this_thread.sections = 2;
}

bool can_wait_for_sections() {
  static const bool is_registered = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0;
  return is_registered;
}

void wait_for_sections() {
  const std::lock_guard guard(roll_mutex);
  if (std::all_of(roll().begin(), roll().end(),
                  [](auto *state) { return state == &this_thread; })) {
    return;
  }
  if (!can_wait_for_sections() || membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0) {
    fail_system("order this rank's threads with membarrier");
  }
  for (const ThreadState *state : roll()) {
    const std::uint64_t seen = state->sections.load();
    while (seen % 2 == 1 && state->sections.load() == seen) std::this_thread::yield();
  }
}

}  // namespace transom::rma
