#include "memory/watching/hooks.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>

#include "memory/adoption/adopt.hpp"
#include "memory/adoption/fork.hpp"
#include "memory/adoption/give_back.hpp"
#include "memory/system/detour.hpp"
#include "memory/system/libc.hpp"
#include "memory/watch.hpp"
#include "memory/watching/memory_calls.hpp"

namespace transom::memory {
namespace {

/// After so many refusals nobody tries again, since each attempt stops the threads.
constexpr int most_attempts = 8;

std::array<Detour, 18> detours{};
std::atomic<bool> are_installed{false};
std::atomic<int> attempts{most_attempts};
std::atomic<const char *> last_refusal{"MPI has not started"};

Pages libcs_code;
void **programs_break = nullptr;
void *original_fork = nullptr;
void *original_clone = nullptr;
void *original_getattr = nullptr;

long with_errno(long result) {
  if (!has_failed(result)) return result;
  errno = static_cast<int>(-result);
  return -1;
}

/// Inlined, to see who has called the hook. The C library replaces only pages that are no longer in
/// use, and may then hold a lock of malloc, under which nobody should wait for another thread.
[[gnu::always_inline]] inline long answer(const SystemCall &call) {
  const std::uint64_t caller = address_of(__builtin_return_address(0));
  if (caller >= libcs_code.first && caller < libcs_code.end)
    return with_errno(make_programs_call(call));
  return with_errno(Pin::report_losses_of([&] { return make_programs_call(call); }));
}

/// Stands in for a function whose arguments are those of its system call. The kernel ignores the
/// registers that a call does not use.
template <long number>
[[gnu::always_inline]] inline long forward(long first, long second, long third, long fourth,
                                           long fifth, long sixth) {
  return answer({number, {first, second, third, fourth, fifth, sixth}});
}

[[gnu::no_sanitize_address]] long hooked_syscall(long number, long first, long second, long third,
                                                 long fourth, long fifth, long sixth) {
  return answer({number, {first, second, third, fourth, fifth, sixth}});
}

long hooked_mmap(long address, long size, int protection, int flags, int file, long offset) {
  return forward<SYS_mmap>(address, size, protection, flags, file, offset);
}

long hooked_mremap(long address, long size, long new_size, int flags, long to) {
  const bool has_destination = (flags & (MREMAP_FIXED | remap_dontunmap)) != 0;
  return forward<SYS_mremap>(address, size, new_size, flags, has_destination ? to : 0, 0);
}

long hooked_mprotect(long address, long size, int protection) {
  return forward<SYS_mprotect>(address, size, protection, 0, 0, 0);
}

long hooked_pkey_mprotect(long address, long size, int protection, int key) {
  if (key == -1) return hooked_mprotect(address, size, protection);
  return forward<SYS_pkey_mprotect>(address, size, protection, key, 0, 0);
}

int hooked_brk(long address) {
  const long result = make_programs_call({SYS_brk, {address}});
  *programs_break = pointer_to(result);
  return static_cast<int>(with_errno(result < address ? -ENOMEM : 0));
}

int hooked_fork() { return fork_with(reinterpret_cast<int (*)()>(original_fork)); }

int hooked_clone(int (*body)(void *), void *stack, int flags, void *argument, void *parent_id,
                 void *thread_data, void *child_id) {
  const auto start = [&](int (*entry)(void *), void *value) {
    return reinterpret_cast<decltype(&clone)>(original_clone)(entry, stack, flags, value, parent_id,
                                                              thread_data, child_id);
  };
  if ((flags & CLONE_VM) != 0 || body == nullptr) return start(body, argument);
  return clone_with(start, body, argument);
}

/// The C library takes the first thread's stack to be one mapping.
int hooked_getattr(pthread_t thread, pthread_attr_t *attributes) {
  if (may_have_pieces() && !LedgerLock::is_held_by_this_thread()) {
    vacate(*LedgerLock(), main_stack_zone(), "the pages were given back for pthread_getattr_np");
  }
  return reinterpret_cast<decltype(&pthread_getattr_np)>(original_getattr)(thread, attributes);
}

template <class Function>
Detour detour(const char *name, Function *replacement, void **original = nullptr) {
  return {libc_symbol(name), reinterpret_cast<void *>(replacement), original};
}

}  // namespace

void find_hooked_functions() {
  libcs_code = loaded_segment_at(address_of(libc_symbol("free")));
  programs_break = static_cast<void **>(dlsym(RTLD_DEFAULT, "__curbrk"));
  detours = {detour("mmap", hooked_mmap),
             detour("munmap", forward<SYS_munmap>),
             detour("mremap", hooked_mremap),
             detour("brk", hooked_brk),
             detour("shmat", forward<SYS_shmat>),
             detour("shmdt", forward<SYS_shmdt>),
             detour("madvise", forward<SYS_madvise>),
             detour("mprotect", hooked_mprotect),
             detour("pkey_mprotect", hooked_pkey_mprotect),
             detour("mlock", forward<SYS_mlock>),
             detour("mlock2", forward<SYS_mlock2>),
             detour("mlockall", forward<SYS_mlockall>),
             detour("munlock", forward<SYS_munlock>),
             detour("ioctl", forward<SYS_ioctl>),
             detour("syscall", hooked_syscall),
             detour("_Fork", hooked_fork, &original_fork),
             detour("clone", hooked_clone, &original_clone),
             detour("pthread_getattr_np", hooked_getattr, &original_getattr)};
  const bool are_all_found =
      programs_break != nullptr && std::ranges::all_of(detours, &Detour::function);
  const char *objection = objection_to_platform();
  last_refusal = objection != nullptr ? objection : "this build of the C library cannot be hooked";
  attempts = objection == nullptr && are_all_found ? 0 : most_attempts;
}

const char *install_hooks() {
  if (!are_installed && attempts < most_attempts) {
    const LedgerLock ledger;
    const char *objection = nullptr;
    const auto install = [&](StoppedThreads threads) {
      if (!are_installed) objection = divert(detours, threads);
      are_installed = objection == nullptr;
    };
    const char *refusal = with_threads_stopped(install, [] {});
    last_refusal = refusal != nullptr ? refusal : objection;
    ++attempts;
  }
  if (!are_installed) return last_refusal;
  return are_diverted(detours) ? nullptr : "another library has hooked the C library's calls";
}

bool are_hooks_installed() { return are_installed; }

}  // namespace transom::memory
