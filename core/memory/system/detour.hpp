#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "memory/system/stopped_threads.hpp"

namespace transom::memory {

/// A jump at the start of a function. Unlike a symbol put in front of the C library, it also
/// catches the library's own calls, as from free() to munmap(), and works however Transom was
/// loaded.
struct Detour {
  void *function;
  void *replacement;
  /// If not null, receives a way to call the function as it was.
  void **original = nullptr;
};

/// Diverts all of the functions or none, while the threads are stopped. Returns null, or why not.
const char *divert(std::span<const Detour> detours, StoppedThreads threads);

/// False once something else has rewritten one of them.
bool are_diverted(std::span<const Detour> detours);

}  // namespace transom::memory
