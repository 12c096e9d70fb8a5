#pragma once

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <type_traits>

#include "memory/pages.hpp"

// System calls that pass by the C library, by Transom's hooks in it and by sanitizers. They leave
// errno alone, and return its negative on failure.
namespace transom::memory {

struct SystemCall {
  long number;
  std::array<long, 6> arguments;

  long run() const {
#if defined(__x86_64__)
    long result = number;
    register long fourth asm("r10") = arguments[3];
    register long fifth asm("r8") = arguments[4];
    register long sixth asm("r9") = arguments[5];
    asm volatile("syscall"
                 : "+a"(result)
                 : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth), "r"(fifth),
                   "r"(sixth)
                 : "rcx", "r11", "memory");
    return result;
#else
    const int before = errno;
    const long result = syscall(number, arguments[0], arguments[1], arguments[2], arguments[3],
                                arguments[4], arguments[5]);
    return result == -1 ? -std::exchange(errno, before) : result;
#endif
  }

  /// For calls that begin with an address and a length.
  long run_on(Pages pages) const {
    SystemCall narrowed = *this;
    narrowed.arguments[0] = static_cast<long>(pages.first);
    narrowed.arguments[1] = static_cast<long>(pages.size());
    return narrowed.run();
  }
};

template <class Value>
long word_of(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

template <class... Arguments>
long raw_call(long number, Arguments... arguments) {
  return SystemCall{number, {word_of(arguments)...}}.run();
}

inline bool has_failed(long result) { return result < 0 && result > -4096; }

/// Private zero pages, at the hint if there is room. Zero on failure.
inline std::uint64_t raw_anonymous(std::uint64_t hint, std::uint64_t size,
                                   int protection = PROT_READ | PROT_WRITE) {
  const long result =
      raw_call(SYS_mmap, hint, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return has_failed(result) ? 0 : result;
}

inline long raw_unmap(Pages pages) { return raw_call(SYS_munmap, pages.first, pages.size()); }

inline long raw_advise(Pages pages, int advice) {
  return raw_call(SYS_madvise, pages.first, pages.size(), advice);
}

inline long raw_protect(Pages pages, int protection) {
  return raw_call(SYS_mprotect, pages.first, pages.size(), protection);
}

inline bool raw_move(Pages pages, std::uint64_t to, int flags = 0) {
  return !has_failed(raw_call(SYS_mremap, pages.first, pages.size(), pages.size(),
                              MREMAP_MAYMOVE | MREMAP_FIXED | flags, to));
}

// Linux's numbers, which older headers lack.
inline constexpr int advice_populate_read = 22;
inline constexpr int advice_populate_write = 23;
inline constexpr int advice_dontneed_locked = 24;
inline constexpr int advice_collapse = 25;
inline constexpr int advice_guard_install = 102;
inline constexpr int remap_dontunmap = 4;
inline constexpr long call_clone3 = 435;
inline constexpr long call_mseal = 462;

}  // namespace transom::memory
