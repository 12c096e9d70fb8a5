#pragma once

// Asymmetric fences: a rare thread makes all others run a full fence, so that they need none of
// their own on a common path.
namespace transom::membarrier {

enum class Scope {
  own_threads,
  /// Every process of the machine for which is_available() has returned true. It takes 0.1 ms.
  all_processes,
};

/// The first call is quick only while the process has one thread.
bool is_available();

/// False if the system refuses. It works in a signal handler.
bool try_fence(Scope scope);

/// If the system refuses, it outwaits the other processors' store buffers instead.
void fence(Scope scope);

}  // namespace transom::membarrier
