#pragma once

#include "tools/checker/one_sided/buffers.hpp"
#include "tools/checker/one_sided/regions.hpp"
#include "tools/facts.hpp"

// The program's own loads and stores. Those of one instruction in window memory, between two ticks
// of its strand, become one access. Nothing here needs the lock, apart from record_touches().
namespace transom::checker {

enum class Touch { load, store, volatile_load };

/// The program was compiled with --check.
inline constinit std::atomic<bool> is_instrumented{false};

// The compiler keeps two numbers in registers, where it would put a Run on the stack.
void touch_near_buffers(std::uint64_t first, std::uint64_t end, const void *instruction, Touch how);
void touch_near_regions(std::uint64_t first, std::uint64_t end, const void *instruction, Touch how);

[[gnu::always_inline]] inline bool may_be_watched(const void *address, std::uint64_t length) {
  return hull_of_all.may_overlap({address_of(address), address_of(address) + length});
}

template <Touch how>
[[gnu::always_inline]] inline void touch(const volatile void *address, std::uint64_t length,
                                         const void *return_address) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  const Run bytes{first, first + length};
  if (length == 0) return;
  if (may_disturb_buffers(bytes, how == Touch::store)) {
    touch_near_buffers(bytes.first, bytes.end, return_address, how);
  } else if (hull_of_regions.may_overlap(bytes)) {
    touch_near_regions(bytes.first, bytes.end, return_address, how);
  }
}

/// An atomic load or store may signal between the ranks of a window, and is never a race.
void before_atomic_store(const volatile void *address);
void after_atomic_load(const volatile void *address);

/// The buffer of a message counts as loads by the call.
void check_sent_items(tools::Items items, Call call);

/// Records what this thread has gathered.
void record_touches();
void forget_touches();

}  // namespace transom::checker
