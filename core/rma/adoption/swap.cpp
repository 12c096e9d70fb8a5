#include "rma/adoption/swap.hpp"

#include <alloca.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/error.hpp"
#include "base/mapping.hpp"
#include "base/threads.hpp"
#include "memory/host_file.hpp"
#include "rma/adoption/kernel_users.hpp"
#include "rma/adoption/write_guard.hpp"

// Between a copy and its swap, this code writes only to its own frames. It makes bare system calls,
// since an interposed wrapper might write elsewhere, and sanitizers would object to its reads.
namespace transom::rma::adoption {
namespace {

namespace host_file = memory::host_file;
using Means = Exclusion::Means;

constexpr std::uint64_t step_bytes = 16 << 20;
constexpr int read_write = PROT_READ | PROT_WRITE;
constexpr const char *no_memory = "the system refused the memory or the mapping";

[[gnu::no_sanitize("address", "thread")]] bool is_zero(std::uint64_t address, std::uint64_t size) {
  using Word [[gnu::may_alias]] = std::uint64_t;
  const auto *word = reinterpret_cast<const Word *>(address);
  for (const Word *end = word + size / sizeof(Word); word != end; word += 4) {
    if ((word[0] | word[1] | word[2] | word[3]) != 0) return false;
  }
  return true;
}

bool map_over(Pages pages, int flags, int file, std::uint64_t offset) {
  return syscall(SYS_mmap, pages.first, pages.size(), long{read_write}, long{flags | MAP_FIXED},
                 long{file}, offset) != -1;
}

/// Pages of zeros stay holes in the file, so what was never touched takes no memory.
[[gnu::noinline]] bool copy_and_share(Pages pages, int file, std::uint64_t offset,
                                      std::uint64_t page) {
  for (std::uint64_t at = pages.first; at < pages.end;) {
    while (at < pages.end && is_zero(at, page)) at += page;
    std::uint64_t end = at;
    while (end < pages.end && !is_zero(end, page)) end += page;
    while (at < end) {
      const long count = syscall(SYS_pwrite64, file, at, end - at, offset + (at - pages.first));
      if (count <= 0) return false;
      at += count;
    }
  }
  return map_over(pages, MAP_SHARED, file, offset);
}

/// Mapped in place, the pages merge with their neighbours again. They read as zeros for a moment.
[[gnu::noinline]] bool unshare_in_place(Pages pages, std::uint64_t offset, int flags) {
  return map_over(pages, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0) &&
         host_file::read_sparse(offset, pages.size(), pointer_to(pages.first));
}

/// Runs a swap in frames that share no page with its callers', with no signal handler in between.
template <class... Arguments>
[[gnu::noinline, gnu::no_sanitize("address")]] bool run_apart(bool (*swap)(Arguments...),
                                                              Arguments... arguments) {
  const SignalBlock no_handlers;
  void *gap = alloca(2 * page_size());
  const bool has_succeeded = swap(arguments...);
  asm volatile("" : : "r"(gap) : "memory");
  return has_succeeded;
}

/// The caller's own stack or thread-local data may be among the guarded pages.
void run_on_new_thread(const std::function<void()> &work) {
  start_library_thread("transom-adopt", work).join();
}

/// The kernel and the C library write to these at any moment.
bool holds_own_thread_data(Pages pages) {
  const Pages around{pages.first - page_size(), pages.end};
  return around.contains(pthread_self()) || pages.contains(address_of(&errno));
}

template <class Step>
bool for_each_step(Pages pages, Step step) {
  for (std::uint64_t first = pages.first; first < pages.end; first += step_bytes) {
    if (!step(Pages{first, std::min(pages.end, first + step_bytes)})) return false;
  }
  return true;
}

const char *share_under_guard(Pages pages, std::uint64_t offset) {
  // Only pages that are present can be protected. Reading maps the kernel's one page of zeros.
  if (syscall(SYS_madvise, pages.first, pages.size(), MADV_POPULATE_READ) != 0) return no_memory;
  const WriteGuard guard(pages);
  if (!guard.is_active()) return "other threads run, and userfaultfd cannot guard this memory";
  bool has_sleeper = false;
  if (may_have_direct_io()) return "other threads run, and a file is open for direct I/O";
  if (!visit_shared_futex_waits(pages, [&](std::uint64_t) { has_sleeper = true; }) || has_sleeper) {
    return "another thread may be asleep on a futex in these pages";
  }
  return copy_and_share(pages, host_file::own().descriptor(), offset, page_size()) ? nullptr
                                                                                   : no_memory;
}

bool unshare_under_guard(Pages pages, std::uint64_t offset) {
  Mapping copy = Mapping::anonymous(pages.size());
  const WriteGuard guard(pages);
  return guard.is_active() && host_file::read_sparse(offset, pages.size(), copy.data()) &&
         copy.move_over(pointer_to(pages.first));
}

/// One system call makes later stores private. Then each page is copied, so the file's can go.
bool unshare_by_copy_on_write(Pages pages, std::uint64_t offset) {
  return map_over(pages, MAP_PRIVATE, host_file::own().descriptor(), offset) &&
         syscall(SYS_madvise, pages.first, pages.size(), MADV_POPULATE_WRITE) == 0;
}

/// Such a thread sleeps on the file's page, where no later wake-up would find it.
void wake_stranded_sleepers(Pages pages, std::uint64_t offset) {
  visit_shared_futex_waits(pages, [&](std::uint64_t word) {
    const Mapping old_pages = Mapping::of_file(host_file::own().descriptor(), offset, pages.size());
    syscall(SYS_futex, old_pages.data() + (word - pages.first), FUTEX_WAKE, INT_MAX);
  });
}

}  // namespace

Exclusion::Exclusion(Pages pages, Nanoseconds patience) {
  if (!is_library_thread() && count_program_threads() == 1) {
    means_ = Means::sole_runner;
  } else if (WriteGuard::is_available()) {
    means_ = Means::write_guard;
  } else if (!is_library_thread() && idle_threads_.emplace(pages, patience).is_proven()) {
    means_ = Means::sole_runner;
  } else {
    idle_threads_.reset();
  }
}

Outcome make_shared(Pages pages, const Exclusion &exclusion) {
  if (holds_own_thread_data(pages)) return {"the pages hold a thread's own data"};
  const char *refusal = nullptr;
  const auto share = [&](Pages step) {
    const auto offset = host_file::adopted_offset_of(step.first);
    // A program that unmapped a window's memory without freeing the window has left bytes here.
    host_file::discard(offset, step.size());
    if (exclusion.means() == Means::write_guard) {
      refusal = share_under_guard(step, offset);
    } else if (!run_apart(copy_and_share, step, host_file::own().descriptor(), offset,
                          page_size())) {
      refusal = no_memory;
    }
    if (refusal != nullptr) host_file::discard(offset, step.size());
    return refusal == nullptr;
  };
  if (exclusion.means() == Means::write_guard) {
    run_on_new_thread([&] { for_each_step(pages, share); });
  } else {
    for_each_step(pages, share);
  }
  return {refusal};
}

bool make_private(Pages pages, std::uint64_t offset, int protection, Traits traits,
                  const Exclusion &exclusion) {
  bool is_anonymous = true;
  for_each_step(pages, [&](Pages step) {
    const std::uint64_t step_offset = offset + (step.first - pages.first);
    bool is_done = false;
    if (exclusion.means() == Means::sole_runner && !holds_own_thread_data(step)) {
      is_done =
          run_apart(unshare_in_place, step, step_offset, traits.grows_down ? MAP_GROWSDOWN : 0);
    } else if (exclusion.means() == Means::write_guard) {
      std::optional<Error> ignored;
      attempt(ignored, [&] {
        run_on_new_thread(
            [&] { attempt(ignored, [&] { is_done = unshare_under_guard(step, step_offset); }); });
      });
    }
    if (!is_done) {
      is_anonymous = false;
      if (!unshare_by_copy_on_write(step, step_offset)) {
        die("cannot make a window's memory private again: the system is out of memory or mappings");
      }
    }
    if (exclusion.means() != Means::sole_runner) wake_stranded_sleepers(step, step_offset);
    host_file::discard(step_offset, step.size());
    return true;
  });
  if (traits.advice != 0) madvise(pointer_to(pages.first), pages.size(), traits.advice);
  if (protection != read_write) mprotect(pointer_to(pages.first), pages.size(), protection);
  return is_anonymous;
}

}  // namespace transom::rma::adoption
