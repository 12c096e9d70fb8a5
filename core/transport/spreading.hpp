#pragma once

#include <sched.h>

#include <array>
#include <atomic>
#include <chrono>

#include "base/waiting.hpp"

namespace transom::transport {

/// For each processor, the rank of this job that was last seen there, plus one. It works in shared
/// memory, and starts as zeros.
using Occupants = std::array<std::atomic<int>, CPU_SETSIZE>;

/// What spreading asks of the system, about the calling thread.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  /// Negative if it is unknown.
  virtual int current_processor() const;
  /// Empty if they are unknown.
  virtual cpu_set_t allowed_processors() const;
  /// Whether the machine has no more threads to run than processors. Then one processor is idle for
  /// each that is shared.
  virtual bool has_processor_for_each_thread() const;
  /// Sets the affinity mask. False if the system refuses.
  virtual bool allow(const cpu_set_t &processors);
  /// Leaves the thread free to run wherever it could before.
  virtual void move_to(int processor);
};

/// Keeps a job's ranks on different processors without binding them. Linux tends to wake a rank on
/// its waker's processor, and takes milliseconds to part two that yield to each other.
class Spreader {
 public:
  /// How often the ranks must take turns on a processor before one leaves it.
  static constexpr int turns_before_moving = 4;
  static constexpr Nanoseconds gap_between_attempts = std::chrono::milliseconds(1);

  /// Takes the calling thread to a processor that no other rank has, if there is one. Only that
  /// thread may use the object.
  Spreader(Occupants &occupants, int local_rank, Scheduler &scheduler);

  /// For a wait that has lasted longer than a running rank needs to answer.
  void note_overdue_wait();

 private:
  void move_to_vacant_processor();
  void vacate();

  Occupants &occupants_;
  Scheduler &scheduler_;
  int mark_;
  int processor_;
  int turns_ = 0;
  Clock::time_point next_attempt_;
};

}  // namespace transom::transport
