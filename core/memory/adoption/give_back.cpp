#include "memory/adoption/give_back.hpp"

#include <atomic>

#include "memory/adoption/adopt.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/devices.hpp"
#include "memory/export.hpp"
#include "memory/host_file.hpp"
#include "memory/read_section.hpp"
#include "memory/system/raw_call.hpp"
#include "memory/watch.hpp"
#include "memory/watching/monitor.hpp"

namespace transom::memory {
namespace {

/// For another rank's transfer to end. One that is stopped, or forking too, may never get there.
constexpr Nanoseconds patience_for_origins = std::chrono::milliseconds(250);

/// Of unused ranges. Past it, one sweep of all pieces stands for them.
constexpr std::size_t most_notes = 64;

std::atomic<bool> has_unused_pages{false};
/// Some could not be given back, and only a sweep of all pieces finds them again.
bool has_stranded_pages = false;

enum class Scope { unused, all };

/// Runs in the helper, while the threads are stopped.
class Restoration {
 public:
  Restoration(Ledger &ledger, Scope scope) : ledger_(ledger), scope_(scope) {}

  /// Does one stop's worth, and takes that off the range. Returns false if nothing can be done.
  bool advance(Pages &range) {
    if (suspect_pins() != nullptr) return false;
    for (std::uint64_t bytes = 0; bytes < most_bytes_in_one_stop;) {
      const std::optional<Piece> piece = ledger_.first_piece_in(range);
      if (!piece) {
        range.first = range.end;
        break;
      }
      Pages part = piece->pages;
      if (!is_needed(*piece, part)) {
        part.end = std::min(part.end, round_down(part.first, huge_page_bytes) + huge_page_bytes);
        if (!restore(part)) has_stranded_pages = true;
        bytes += part.size();
      }
      range.first = part.end;
    }
    return true;
  }

 private:
  /// Whether the first page must stay shared. It narrows the part to pages with the same answer.
  bool is_needed(const Piece &piece, Pages &part) const {
    if (scope_ == Scope::unused && piece.origin == Piece::Origin::alloc_mem) return true;
    std::uint64_t needed_until = part.first;
    std::uint64_t free_until = part.end;
    const auto note = [&](Pages pages) {
      if (pages.first <= part.first) needed_until = std::max(needed_until, pages.end);
      if (pages.first > part.first) free_until = std::min(free_until, pages.first);
    };
    ledger_.exports.for_each_over(part, [&](const Export &exported, Pages pages) {
      if (scope_ == Scope::unused || exported.must_stay_shared()) note(pages);
    });
    ledger_.watches.for_each_over(part, [&](const Watch &watch, Pages pages) {
      if (!watch.is_pinned()) return;
      has_stranded_pages = true;
      note(pages);
    });
    const bool is_needed = needed_until > part.first;
    part.end = is_needed ? std::min(part.end, needed_until) : free_until;
    return is_needed;
  }

  bool restore(Pages pages) {
    reconcile(ledger_, pages);
    bool is_done = Watch::evict(ledger_, pages);
    ledger_.for_each_piece_in(pages, [&](const Piece &piece) {
      is_done = is_done && make_private(piece);
      if (is_done) ledger_.erase(piece.pages);
    });
    return is_done;
  }

  Ledger &ledger_;
  Scope scope_;
};

bool give_back_some(Ledger &ledger, Pages &range, Scope scope) {
  bool has_advanced = false;
  pause_program(ledger,
                [&](StoppedThreads) { has_advanced = Restoration(ledger, scope).advance(range); });
  if (!has_advanced) has_stranded_pages = true;
  return has_advanced;
}

/// Spares a stop where another window still covers all of the pages.
bool has_unused_piece(const Ledger &ledger, Pages range) {
  bool has_one = false;
  ledger.for_each_piece_in(range, [&](const Piece &piece) {
    bool is_used = piece.origin == Piece::Origin::alloc_mem;
    ledger.exports.for_each_over(piece.pages, [&](const Export &, Pages pages) {
      is_used = is_used || piece.pages.within(pages) == piece.pages;
    });
    has_one = has_one || !is_used;
  });
  return has_one;
}

}  // namespace

void note_unused(Ledger &ledger, Pages pages) {
  if (!has_stranded_pages && !has_unused_piece(ledger, pages)) return;
  const bool sweeps =
      std::exchange(has_stranded_pages, false) || ledger.unused.size() >= most_notes;
  if (sweeps) ledger.unused.clear();
  ledger.unused.push_back(sweeps ? all_pages : pages);
  has_unused_pages = true;
}

void return_unused_pages() {
  if (!has_unused_pages.load(std::memory_order_relaxed) || !host_file::is_open()) return;
  while (true) {
    // Taken afresh for each stop, so that the other threads get on in between.
    const LedgerLock ledger;
    auto &unused = ledger->unused;
    while (!unused.empty() && !ledger->first_piece_in(unused.back())) unused.pop_back();
    if (!unused.empty() && give_back_some(*ledger, unused.back(), Scope::unused)) continue;
    unused.clear();
    has_unused_pages = false;
    return;
  }
}

bool vacate(Ledger &ledger, Pages range, const char *reason) {
  if (!ledger.first_piece_in(range)) return true;
  if (suspect_pins() != nullptr) return false;
  bool has_origins = false;
  ledger.exports.for_each_over(range, [&](Export &exported, Pages) {
    exported.revoke(reason);
    has_origins = true;
  });
  bool is_done = !has_origins || wait_for_sections_of_host(patience_for_origins);
  for (Pages rest = range; is_done && ledger.first_piece_in(rest);) {
    is_done = give_back_some(ledger, rest, Scope::all);
  }
  ledger.exports.for_each_over(range, [&](Export &exported, Pages) { exported.renew(ledger); });
  return !ledger.first_piece_in(range);
}

void reconcile(Ledger &ledger, Pages range) {
  const ProcFile maps("/proc/self/maps");
  while (std::optional<Piece> piece = ledger.first_piece_in(range)) {
    // Where there is no mapping, the monitor is about to hear why.
    if (const std::optional<Area> area = area_at(maps, piece->pages.first)) {
      piece = piece->within(area->pages);
      if (piece->protection != area->protection) raw_protect(piece->twin(), area->protection);
      piece->protection = area->protection;
      if (!is_locked(piece->pages)) {
        piece->lock = Piece::Lock::none;
      } else if (piece->lock == Piece::Lock::none) {
        piece->lock = Piece::Lock::whole;
      }
      is_in_place(*piece, area) ? ledger.record(*piece) : forget(ledger, *piece);
    }
    range.first = piece->pages.end;
  }
}

void forget(Ledger &ledger, const Piece &piece) {
  ledger.announce_replacement(piece.pages, "the program has replaced the pages");
  raw_unmap(piece.twin());
  host_file::discard(piece.offset, piece.pages.size());
  ledger.erase(piece.pages);
}

void discard(Ledger &ledger, Pages range) {
  ledger.for_each_piece_in(range, [&](const Piece &piece) {
    bool stays_shared = piece.origin == Piece::Origin::alloc_mem;
    ledger.exports.for_each_over(piece.pages, [&](const Export &exported, Pages) {
      stays_shared = stays_shared || exported.must_stay_shared();
    });
    ledger.invalidate_watches(piece.pages);
    if (!stays_shared) {
      ledger.announce_replacement(piece.pages, "the program has discarded the pages");
      if (restore_private_mapping(piece)) ledger.erase(piece.pages);
    }
    // Pages that are still shared read as zeros too.
    host_file::discard(piece.offset, piece.pages.size());
  });
}

}  // namespace transom::memory
