#pragma once

#include <cstdint>

#include "tools/checker/order/strand.hpp"

// How a rank's threads order each other. This is known only in an instrumented program. All here
// takes the lock itself, and does nothing while threads are not tracked.
namespace transom::checker {

/// Adds what this thread knows to a clock, or the reverse.
void release_to(Clock &clock);
void acquire_from(const Clock &clock);

/// The same for a mutex or the like, by its address. Objects may share a clock.
void release_object(const volatile void *object);
void acquire_object(const volatile void *object);

/// Lets one thread run pieces of work as if each had a thread of its own.
class Detour {
 public:
  void begin_piece();
  void end();

 private:
  bool has_begun_ = false;
  Lane home_ = 0;
  Clock start_;
  Clock done_;
};

/// At the start of the run, which makes this thread's strand the main one.
void begin_tracking_threads();
/// For a kind of synchronisation that cannot be followed. All threads then share a strand.
void stop_tracking_threads();

}  // namespace transom::checker
