#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "base/function_ref.hpp"

// What /proc says of this process's threads and descriptors. Nothing here allocates, so it may run
// under a WriteGuard.
namespace transom::rma::adoption {

/// Whether the test holds for every number in a directory of /proc. False if it cannot be read.
bool all_numbers_in(const char *path, FunctionRef<bool(int)> test);

using ProcText = std::array<char, 4096>;

/// The start of a file in /proc/self/task/THREAD. On failure errno says why.
bool read_thread_file(int thread, const char *name, ProcText &contents);

struct FutexCall {
  std::uint64_t word;
  bool is_private;
  bool is_endless_wait;
  std::uint64_t stack_pointer;
};

/// From a thread's "syscall" file. Nothing unless the thread is blocked in a futex call.
std::optional<FutexCall> parse_futex_call(const ProcText &contents);

}  // namespace transom::rma::adoption
