#pragma once

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>

#include <atomic>
#include <cerrno>
#include <string>

#include "base/sites/call_site.hpp"
#include "tools/checker/findings.hpp"
#include "tools/functions.hpp"

// What all parts of the checker share. One lock guards all that a rank knows about its own calls,
// and a function needs that lock unless it says otherwise. Only the entry points that observe.hpp
// and the instrumentation call take it. Nobody holds it while waiting for another rank's program.
namespace transom::checker {

using sites::Site;
using tools::Function;

inline constinit std::atomic<bool> is_checking{false};
/// Until the program starts a thread, the lock is not needed.
inline constinit std::atomic<bool> is_threaded{false};
inline constinit int own_rank = 0;
inline constinit int job_size = 1;

/// Above zero within an observed call, and for ever on the library's threads. What a thread does
/// there is not the program's.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local int depth = 0;

struct Inside {
  Inside() { ++depth; }
  Inside(const Inside &) = delete;
  Inside &operator=(const Inside &) = delete;
  ~Inside() { --depth; }
};

class Guard {
 public:
  [[gnu::always_inline]] Guard() : is_needed_(is_threaded.load(std::memory_order_relaxed)) {
    if (is_needed_) [[unlikely]] {
      while (!try_lock()) sched_yield();
    }
  }
  /// Gives up after so many attempts.
  explicit Guard(int attempts) : is_needed_(is_threaded.load(std::memory_order_relaxed)) {
    while (is_needed_ && !try_lock()) {
      has_given_up_ = --attempts == 0;
      is_needed_ = !has_given_up_;
      sched_yield();
    }
  }
  Guard(const Guard &) = delete;
  Guard &operator=(const Guard &) = delete;
  [[gnu::always_inline]] ~Guard() {
    if (is_needed_) is_locked_.store(false, std::memory_order_release);
  }

  bool has_given_up() const { return has_given_up_; }
  /// For a forked child, which lacks the thread that may have held it.
  static void break_lock() { is_locked_ = false; }

 private:
  static bool try_lock() {
    return !is_locked_.load(std::memory_order_relaxed) &&
           !is_locked_.exchange(true, std::memory_order_acquire);
  }

  static inline constinit std::atomic<bool> is_locked_{false};
  bool is_needed_;
  bool has_given_up_ = false;
};

/// Takes the lock in the middle of the program's code, which must not notice.
class Interruption {
 public:
  Interruption() = default;
  Interruption(const Interruption &) = delete;
  Interruption &operator=(const Interruption &) = delete;
  ~Interruption() { errno = errno_; }

 private:
  int errno_ = errno;
  Inside inside_;
  Guard guard_;
};

/// Whether this thread runs the program's own code, under the checker.
inline bool is_watching() { return depth == 0 && is_checking.load(std::memory_order_relaxed); }

/// The function that the checker's one of the same name stands in front of.
template <class Signature>
Signature *find_next(const char *name) {
  return reinterpret_cast<Signature *>(dlsym(RTLD_NEXT, name));
}

/// Covers a set of runs, so that most addresses are ruled out without the lock.
class Hull {
 public:
  [[gnu::always_inline]] bool may_overlap(Run run) const {
    return run.first < end_.load(std::memory_order_relaxed) &&
           run.end > first_.load(std::memory_order_relaxed);
  }
  bool is_empty() const { return end_.load(std::memory_order_relaxed) == 0; }
  [[gnu::always_inline]] void include(Run run) {
    if (run.first < first_.load(std::memory_order_relaxed))
      first_.store(run.first, std::memory_order_relaxed);
    if (run.end > end_.load(std::memory_order_relaxed))
      end_.store(run.end, std::memory_order_relaxed);
  }
  Run run() const {
    return {first_.load(std::memory_order_relaxed), end_.load(std::memory_order_relaxed)};
  }
  void set(Run run) {
    first_.store(run.first, std::memory_order_relaxed);
    end_.store(run.end, std::memory_order_relaxed);
  }
  void clear() { set({UINT64_MAX, 0}); }

 private:
  std::atomic<std::uint64_t> first_{UINT64_MAX};
  std::atomic<std::uint64_t> end_{0};
};

/// Covers all window memory and open buffers, so that one test clears most loads and stores.
inline constinit Hull hull_of_all;

/// One call of an MPI function.
struct Call {
  Function function{};
  Site site = Site::unknown;

  const char *name() const { return tools::function_names.at(static_cast<unsigned>(function)); }
  /// Its line in a report, such as "MPI_Win_lock" and " opened it".
  Finding::Step step(std::string_view doing) const {
    return {own_rank, std::string(name()).append(doing), sites::location_of(site)};
  }
};

}  // namespace transom::checker
