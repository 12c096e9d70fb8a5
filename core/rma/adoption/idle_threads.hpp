#pragma once

#include <csignal>

#include "base/threads.hpp"
#include "base/waiting.hpp"
#include "rma/adoption/pages.hpp"

namespace transom::rma::adoption {

/// The workers of OpenMP and BLAS sleep, between jobs, on a private futex with no timeout. Only a
/// running thread or a signal can end that. So if all of the program's other threads sleep so, and
/// signal handlers are held up, none can store while this object lives.
/// It needs the engine lock, and one of the program's threads.
class IdleThreads {
 public:
  /// Gives threads that are still spinning some time to fall asleep.
  IdleThreads(Pages pages, Nanoseconds patience);
  ~IdleThreads();
  IdleThreads(const IdleThreads &) = delete;
  IdleThreads &operator=(const IdleThreads &) = delete;

  bool is_proven() const { return is_proven_; }

 private:
  /// A held handler on this thread would wait for itself.
  SignalBlock own_signals_;
  sigset_t held_{};
  bool is_proven_ = false;
};

}  // namespace transom::rma::adoption
