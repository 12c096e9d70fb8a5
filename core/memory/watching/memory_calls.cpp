#include "memory/watching/memory_calls.hpp"

#include <linux/userfaultfd.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/shm.h>

#include <algorithm>

#include "memory/adoption/fork.hpp"
#include "memory/adoption/give_back.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/watching/monitor.hpp"
#include "memory/watching/remap.hpp"

namespace transom::memory {
namespace {

/// Empty if the kernel will refuse the arguments.
Pages pages_named(std::uint64_t address, std::uint64_t size) {
  const bool is_valid =
      address % page_size() == 0 && address < all_pages.end && size < all_pages.end - address;
  return is_valid ? Pages::under(address, size) : Pages{};
}

using Ranges = std::initializer_list<Pages>;

/// The call concerns the pieces in `ranges`, and puts other pages in those that are `replaced`.
/// Most calls concern no piece. They share the lock, which keeps their pages from being adopted
/// meanwhile.
long intercept(const SystemCall &call, Ranges ranges, Ranges replaced,
               FunctionRef<long(Ledger &)> on_pieces) {
  const auto prepare = [&](const Ledger &ledger) {
    for (const Pages range : replaced) ledger.invalidate_watches(range);
    return std::ranges::any_of(
        ranges, [&](Pages range) { return ledger.first_piece_in(range).has_value(); });
  };
  if (const LedgerLock ledger(LedgerLock::Mode::shared); !prepare(*ledger)) return call.run();
  const LedgerLock ledger;
  for (const Pages range : ranges) reconcile(*ledger, range);
  return prepare(*ledger) ? on_pieces(*ledger) : call.run();
}

/// For a call that unmaps the range, or maps something else there.
long replace(const SystemCall &call, Pages range) {
  return intercept(call, {range}, {range},
                   [&](Ledger &ledger) { return replace_pieces(ledger, call, range); });
}

long map_over(const SystemCall &call, Pages range) {
  if ((call.arguments[3] & MAP_ANONYMOUS) == 0) return replace(call, range);
  const auto edges = edges_around(range);
  return intercept(call, {range, edges[0], edges[1]}, {range}, [&](Ledger &ledger) {
    const long result = replace_pieces(ledger, call, range);
    if (ledger.first_piece_in(edges[0]) || ledger.first_piece_in(edges[1])) {
      pause_program(ledger, [&](StoppedThreads) { introduce_twins(ledger, range); });
    }
    return result;
  });
}

/// Makes a call part by part, as the kernel does. It ends at the first error, but madvise goes on
/// past unmapped pages.
long call_in_parts(Ledger &ledger, const SystemCall &call, Pages range,
                   FunctionRef<long(Piece &)> on_piece) {
  long outcome = 0;
  while (!range.is_empty()) {
    std::optional<Piece> piece = ledger.first_piece_in(range);
    const Pages before{range.first, piece ? piece->pages.first : range.end};
    const long result = before.is_empty() ? on_piece(*piece) : call.run_on(before);
    range.first = before.is_empty() ? piece->pages.end : before.end;
    if (result != 0) outcome = result;
    if (result != 0 && (call.number != SYS_madvise || result != -ENOMEM)) break;
  }
  return outcome;
}

bool discards_pages(long advice) {
  return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE ||
         advice == advice_dontneed_locked || advice == advice_guard_install;
}

/// Other advice gives the mapping a property, which the twin keeps until it returns.
bool acts_on_pages(long advice) {
  constexpr long cold = 20;
  constexpr long page_out = 21;
  return advice == MADV_WILLNEED || advice == cold || advice == page_out ||
         advice == advice_populate_read || advice == advice_populate_write ||
         advice == advice_collapse;
}

long advise(const SystemCall &call, Pages range) {
  const long advice = static_cast<int>(call.arguments[2]);
  const Pages discarded = discards_pages(advice) ? range : Pages{};
  return intercept(call, {range}, {discarded}, [&](Ledger &ledger) {
    return call_in_parts(ledger, call, range, [&](Piece &piece) -> long {
      if (acts_on_pages(advice)) return call.run_on(piece.pages);
      if (discards_pages(advice) && advice != advice_dontneed_locked && is_locked(piece.pages)) {
        return -EINVAL;
      }
      if (const long result = call.run_on(piece.twin())) return result;
      // A new property splits the twin, and a piece's twin must be one mapping.
      discards_pages(advice) ? discard(ledger, piece.pages) : ledger.record(piece);
      return 0;
    });
  });
}

/// For a call that gives a property to the shared mapping and its twin alike.
long set_property(const SystemCall &call, Pages range) {
  return intercept(call, {range}, {}, [&](Ledger &ledger) {
    return call_in_parts(ledger, call, range, [&](Piece &piece) -> long {
      if (const long result = call.run_on(piece.pages)) return result;
      call.run_on(piece.twin());
      // reconcile() takes the recorded protection for the twin's.
      if (call.number != SYS_mbind) {
        piece.protection =
            static_cast<int>(call.arguments[2]) & (PROT_READ | PROT_WRITE | PROT_EXEC);
      }
      ledger.record(piece);
      return 0;
    });
  });
}

/// A locked twin would be resident, and count against the limit, so the ledger remembers instead.
long set_lock(const SystemCall &call, Pages range) {
  return intercept(call, {range}, {}, [&](Ledger &ledger) {
    const long result = call.run();
    const bool is_on_fault = call.number == SYS_mlock2 && (call.arguments[2] & MLOCK_ONFAULT) != 0;
    ledger.for_each_piece_in(range, [&](Piece piece) {
      piece.lock = !is_locked(piece.pages) ? Piece::Lock::none
                   : is_on_fault           ? Piece::Lock::on_fault
                                           : Piece::Lock::whole;
      ledger.record(piece);
    });
    return result;
  });
}

long lock_all(const SystemCall &call) {
  return intercept(call, {all_pages}, {}, [&](Ledger &ledger) {
    const long result = call.run();
    ledger.for_each_piece_in(all_pages, empty_twin);
    return result;
  });
}

/// For a call that only the private mapping can answer.
long vacate_for(const SystemCall &call, Pages range) {
  return intercept(call, {range}, {}, [&](Ledger &ledger) {
    vacate(ledger, range, "the pages were given back for a call that needs private ones");
    return call.run();
  });
}

long move_break(const SystemCall &call) {
  const std::uint64_t wanted = call.arguments[0];
  const std::uint64_t current = raw_call(SYS_brk, 0);
  if (wanted == 0 || wanted >= current) return call.run();
  return replace(call, {round_up(wanted, page_size()), round_up(current, page_size())});
}

long attach_segment(const SystemCall &call) {
  shmid_ds segment{};
  if ((call.arguments[2] & SHM_REMAP) == 0 ||
      raw_call(SYS_shmctl, call.arguments[0], IPC_STAT, &segment) != 0) {
    return call.run();
  }
  return replace(call, pages_named(round_down(call.arguments[1], page_size()), segment.shm_segsz));
}

long detach_segment(const SystemCall &call) {
  // The call does not say how long the segment is.
  const LedgerLock ledger(LedgerLock::Mode::shared);
  ledger->invalidate_watches({static_cast<std::uint64_t>(call.arguments[0]), all_pages.end});
  return call.run();
}

long remap(const SystemCall &call, Pages range) {
  if (call.arguments[1] == 0) {
    // That asks for a second mapping of the same pages, which only shared ones can have.
    return intercept(call, {pages_named(call.arguments[0], 1)}, {},
                     [](Ledger &) -> long { return -EINVAL; });
  }
  const bool is_fixed = (call.arguments[3] & MREMAP_FIXED) != 0;
  const Pages destination = is_fixed ? pages_named(call.arguments[4], call.arguments[2]) : Pages{};
  return intercept(call, {range, destination}, {range, destination},
                   [&](Ledger &ledger) { return remap_pieces(ledger, call, range, destination); });
}

/// A child with a stack of its own cannot return through the hook.
bool is_plain_fork(std::uint64_t flags, std::uint64_t stack) {
  return (flags & CLONE_VM) == 0 && stack == 0;
}

}  // namespace

long make_programs_call(const SystemCall &call) {
  if (LedgerLock::is_held_by_this_thread()) return call.run();
  const auto &arguments = call.arguments;
  const auto range = [&] { return pages_named(arguments[0], arguments[1]); };
  switch (call.number) {
    case SYS_mmap:
      return (arguments[3] & MAP_FIXED) != 0 ? map_over(call, range()) : call.run();
    case SYS_munmap:
      return replace(call, range());
    case SYS_mremap:
      return remap(call, range());
    case SYS_brk:
      return move_break(call);
    case SYS_shmat:
      return attach_segment(call);
    case SYS_shmdt:
      return detach_segment(call);
    case SYS_madvise:
      return advise(call, range());
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_mbind:
      return set_property(call, range());
    case SYS_mlock:
    case SYS_mlock2:
    case SYS_munlock: {
      const std::uint64_t lead = arguments[0] % page_size();
      return set_lock(call, pages_named(arguments[0] - lead, arguments[1] + lead));
    }
    case SYS_mlockall:
      return lock_all(call);
    case call_mseal:
      return vacate_for(call, range());
    case SYS_ioctl: {
      const auto *request = reinterpret_cast<const uffdio_range *>(arguments[2]);
      if (static_cast<unsigned>(arguments[1]) != UFFDIO_REGISTER || request == nullptr) break;
      return vacate_for(call, pages_named(request->start, request->len));
    }
#ifdef SYS_fork
    case SYS_fork:
      return fork_by(call);
#endif
    case SYS_clone:
      return is_plain_fork(arguments[0], arguments[1]) ? fork_by(call) : call.run();
    case call_clone3: {
      // The flags come first in struct clone_args, and the stack sixth.
      const auto *fields = reinterpret_cast<const std::uint64_t *>(arguments[0]);
      return fields != nullptr && is_plain_fork(fields[0], fields[5]) ? fork_by(call) : call.run();
    }
    default:
      break;
  }
  return call.run();
}

}  // namespace transom::memory
