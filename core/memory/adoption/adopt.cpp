#include "memory/adoption/adopt.hpp"

#include <sys/auxv.h>
#include <sys/resource.h>

#include <atomic>

#include "base/counters.hpp"
#include "base/membarrier.hpp"
#include "base/waiting.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/devices.hpp"
#include "memory/host_file.hpp"
#include "memory/limits.hpp"
#include "memory/system/libc.hpp"
#include "memory/system/raw_call.hpp"
#include "memory/watch.hpp"
#include "memory/watching/hooks.hpp"
#include "memory/watching/monitor.hpp"

namespace transom::memory {
namespace {

// In nanoseconds: stopping the threads twice, and two copies with their page faults.
constexpr std::int64_t least_fixed_cost = 250'000;
constexpr std::int64_t most_fixed_cost = 20'000'000;
constexpr std::int64_t copy_cost_per_kib = 1200;
/// It grows with the number of threads and descriptors.
std::atomic<std::int64_t> fixed_cost{least_fixed_cost};

/// The start of the C library's record of a thread, which a fork writes to in the child.
constexpr std::uint64_t control_block_bytes = 1024;
/// Counting the process's mappings takes time in proportion to their number.
constexpr int adoptions_between_counts = 256;

bool has_mappings_to_spare() {
  static constinit int until_next_count = 0;
  if (until_next_count-- > 0) return true;
  std::uint64_t count = 0;
  ProcFile("/proc/self/maps").all_lines([&](std::string_view) { return ++count != 0; });
  if (count > most_mappings() / 2) return false;
  until_next_count = adoptions_between_counts;
  return true;
}

/// Runs in the helper, while the threads are stopped.
class Adoption {
 public:
  Adoption(Ledger &ledger, Pages static_data) : ledger_(ledger), static_data_(static_data) {}

  const char *run(Pages pages, StoppedThreads threads) {
    if (!maps_ || !pagemap_) return "/proc/self/maps or pagemap cannot be read";
    for (const StoppedThread &thread : threads) {
      if (Pages::under(thread.control_block, control_block_bytes).overlaps(pages)) {
        return "the memory shares a page with a thread's own data";
      }
    }
    if (const char *suspicion = suspect_pins()) return suspicion;
    while (!pages.is_empty()) {
      const std::optional<Piece> next = ledger_.first_piece_in(pages);
      Pages part{pages.first, next ? next->pages.first : pages.end};
      if (part.is_empty()) {
        part = next->pages;
      } else if (const char *objection = adopt_start_of(part)) {
        return objection;
      }
      pages.first = part.end;
    }
    return nullptr;
  }

 private:
  const char *objection_to(const Area &area, Pages part) const {
    if (area.is_shared) return "the memory is a shared mapping";
    if (area.inode != 0 && part.within(static_data_) != part) {
      return "the memory is a file mapping, or in hugetlb pages";
    }
    if (area.protection != (PROT_READ | PROT_WRITE)) {
      return "the memory is not plain read-write memory";
    }
    if (is_locked(part)) return "the memory is locked";
    if (main_stack_zone().contains(part.first) && !area_at(maps_, part.first - page_size())) {
      return "the memory is in the stack's lowest page, from which the stack grows";
    }
    return has_programs_userfaultfd(part) ? "the program's userfaultfd serves the memory" : nullptr;
  }

  /// Narrows the pages to their first mapping.
  const char *adopt_start_of(Pages &pages) {
    const std::optional<Area> area = area_at(maps_, pages.first);
    if (!area) return "part of the range is not mapped";
    pages = pages.within(area->pages);
    if (const char *objection = objection_to(*area, pages)) return objection;
    Piece piece{.pages = pages,
                .offset = host_file::adopted_offset_of(pages.first),
                .origin = area->inode == 0 ? Piece::Origin::anonymous : Piece::Origin::static_data};
    if (ledger_.has_moved_pieces()) return "pinned pages that the program has moved are in the way";
    if (!Watch::evict(ledger_, pages)) return "an RDMA transfer was using the pages";
    if (!make_shared(piece, pagemap_)) return "the system refused to swap the pages";
    ledger_.record(piece);
    counters::adopted_bytes.add(pages.size());
    return nullptr;
  }

  Ledger &ledger_;
  Pages static_data_;
  ProcFile maps_{"/proc/self/maps"};
  ProcFile pagemap_{"/proc/self/pagemap"};
};

}  // namespace

Pages main_stack_zone() {
  constexpr std::uint64_t deepest = std::uint64_t{1} << 40;
  rlimit limit{};
  raw_call(SYS_prlimit64, 0, RLIMIT_STACK, 0, &limit);
  // The kernel puts the program's name at the very top.
  const std::uint64_t top = round_up(getauxval(AT_EXECFN), page_size());
  return {round_down(top - std::min<std::uint64_t>({limit.rlim_cur, deepest, top}), page_size()),
          top};
}

const char *prepare_to_adopt() {
  if (!host_file::can_hold_adopted_pages()) return "the limit on file size, ulimit -f, is finite";
  if (is_overcommit_strict()) return "vm.overcommit_memory is 2, and adopted pages count twice";
  if (!membarrier::is_available()) return "the membarrier system call is denied";
  if (const char *refusal = install_hooks()) return refusal;
  return start_monitor();
}

const char *adopt(Pages pages) {
  if (const char *refusal = prepare_to_adopt()) return refusal;
  if (!can_spare_addresses(pages.size())) return "the limit on address space, ulimit -v, is near";
  const Pages static_data = loaded_segment_at(pages.first);
  // Its first call allocates.
  most_mappings();
  await_raw_calls();

  const LedgerLock ledger;
  if (ledger->file_origin_of(pages)) return nullptr;
  if (!has_mappings_to_spare()) return "the process is close to vm.max_map_count";
  const char *objection = nullptr;
  const Clock::time_point start = Clock::now();
  const char *refusal = pause_program(*ledger, [&](StoppedThreads threads) {
    objection = Adoption(*ledger, static_data).run(pages, threads);
  });
  if (pages.size() <= 16 * page_size()) {
    const std::int64_t cost = 2 * Nanoseconds(Clock::now() - start).count();
    // One slow stop, as on a busy machine, must not put the next off for long.
    fixed_cost = std::clamp(cost, least_fixed_cost, std::min(fixed_cost * 9 / 8, most_fixed_cost));
  }
  return refusal != nullptr ? refusal : objection;
}

bool is_swapping() { return LedgerLock::is_held_exclusively(); }

std::int64_t price_of_adopting(std::int64_t bytes) {
  return fixed_cost.load(std::memory_order_relaxed) + bytes / 1024 * copy_cost_per_kib;
}

}  // namespace transom::memory
