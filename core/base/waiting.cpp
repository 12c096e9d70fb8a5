#include "base/waiting.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <thread>

#include "base/counters.hpp"
#include "base/settings.hpp"

namespace transom {
namespace {

constexpr unsigned spins_before_yielding = 128;
constexpr Nanoseconds lock_nap = std::chrono::microseconds(50);

/// A yield that lasts this long gave a whole time slice to a thread that does not yield back.
constexpr Nanoseconds costly_yield = std::chrono::microseconds(500);
/// One costly yield may be a passing daemon. Two within this time are not.
constexpr Nanoseconds gap_between_costly_yields = std::chrono::milliseconds(20);
constexpr Nanoseconds pause_from_yielding = std::chrono::milliseconds(100);
constexpr Nanoseconds longest_spin_beside_strangers = std::chrono::microseconds(10);

std::atomic<bool> ranks_outnumber_cores{false};
std::atomic<Clock::time_point> last_costly_yield_at{};
std::atomic<Clock::time_point> yields_resume_at{};

void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("isb" ::: "memory");
#endif
}

}  // namespace

void set_oversubscribed(bool oversubscribed) { ranks_outnumber_cores = oversubscribed; }

bool is_oversubscribed() { return ranks_outnumber_cores.load(std::memory_order_relaxed); }

bool Backoff::pause() {
  if (may_spin_ && spins_ < spins_before_yielding) {
    ++spins_;
    relax_processor();
    return true;
  }
  const auto now = Clock::now();
  if (!yielding_) {
    // One round without a yield, in which the caller can wake whoever is late.
    yielding_ = true;
    yielding_since_ = now;
    return true;
  }
  const Nanoseconds waited = now - yielding_since_;
  if (waited >= std::chrono::microseconds(settings::spin_microseconds.value())) return false;
  if (now < yields_resume_at.load(std::memory_order_relaxed)) {
    // Linux gives the core back at once to a thread that slept, but not to one that yielded.
    relax_processor();
    return waited < longest_spin_beside_strangers;
  }
  sched_yield();
  if (is_oversubscribed()) return true;
  const auto back_at = Clock::now();
  if (back_at - now >= costly_yield &&
      now - last_costly_yield_at.exchange(back_at) < gap_between_costly_yields)
    yields_resume_at.store(back_at + pause_from_yielding, std::memory_order_relaxed);
  return true;
}

bool Doorbell::sleep(std::uint32_t ticket, Nanoseconds limit) {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(limit);
  const timespec timeout{seconds.count(), (limit - seconds).count()};
  counters::sleeps.add();
  syscall(SYS_futex, &rings_, FUTEX_WAIT, ticket, limit == forever ? nullptr : &timeout);
  cancel();
  return rings_.load() != ticket;
}

void Doorbell::wake_all() {
  counters::wakeups.add();
  rings_.fetch_add(1);
  syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
}

void spin_until(FunctionRef<bool()> condition) {
  for (Backoff backoff(true); !condition();) {
    if (!backoff.pause()) std::this_thread::sleep_for(lock_nap);
  }
}

void SpinLock::lock_contended() {
  // The holder is seldom pre-empted in so short a section, even when ranks outnumber cores.
  Backoff backoff(true);
  // Longer gaps let the holder keep the cache line for a run of operations.
  for (int gap = 4; !try_lock(); gap = std::min(2 * gap, 64)) {
    for (int step = 0; step < (backoff.is_overdue() ? 1 : gap); ++step) {
      if (!backoff.pause()) std::this_thread::sleep_for(lock_nap);
    }
  }
}

}  // namespace transom
