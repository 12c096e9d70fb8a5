#include "memory/adoption/ledger.hpp"

#include <atomic>
#include <csignal>

#include "base/error.hpp"
#include "memory/export.hpp"
#include "memory/host_file.hpp"
#include "memory/system/raw_call.hpp"
#include "memory/watch.hpp"

namespace transom::memory {
namespace {

class RawPages final : public std::pmr::memory_resource {
  void *do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    if (reserve_.size() - used_ >= round_up(bytes, page_size())) {
      return &reserve_[std::exchange(used_, used_ + round_up(bytes, page_size()))];
    }
    const std::uint64_t address = raw_anonymous(0, bytes);
    if (address == 0) die("there is no memory left to keep track of shared pages");
    return pointer_to(address);
  }
  /// The pool above keeps what it has taken, apart from its own small tables.
  void do_deallocate(void *, std::size_t, std::size_t) override {}
  bool do_is_equal(const memory_resource &other) const noexcept override { return this == &other; }

  /// Enough for most processes, even one that has used up its address space.
  alignas(4096) static inline std::array<std::byte, 1 << 20> reserve_{};
  std::size_t used_ = 0;
};

Ledger *the_ledger = nullptr;
/// They enclose every piece, and narrow only when one is recorded.
std::atomic<std::uint64_t> pieces_first{0};
std::atomic<std::uint64_t> pieces_end{0};
std::atomic<std::uint64_t> alloc_mem_bytes{0};

/// The number of shared holders, or this.
constexpr int held_exclusively = -1;
std::atomic<int> holders{0};
std::atomic<bool> is_writer_waiting{false};
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_holder = false;

/// A holder's call may be waiting for the newcomer, as under a program's own userfaultfd, so
/// newcomers stand back for a writer only this long.
constexpr int most_polite_pauses = 200;

void pause_for_ledger(int count) {
  const timespec moment{0, 50'000};
  count < 20 ? raw_call(SYS_sched_yield) : raw_call(SYS_nanosleep, &moment, 0);
}

std::uint64_t moved_bytes_in(const Piece &piece) {
  const bool is_at_home = piece.origin == Piece::Origin::alloc_mem ||
                          piece.offset == host_file::adopted_offset_of(piece.pages.first);
  return is_at_home ? 0 : piece.pages.size();
}

}  // namespace

std::optional<Piece> Ledger::first_piece_in(Pages range) const {
  const auto found = pieces_.upper_bound(range.first);
  if (found == pieces_.end() || !found->second.pages.overlaps(range)) return {};
  return found->second.within(range);
}

void Ledger::record(const Piece &piece) {
  erase(piece.pages);
  pieces_.emplace(piece.pages.end, piece);
  moved_bytes_ += moved_bytes_in(piece);
  if (piece.origin == Piece::Origin::alloc_mem) alloc_mem_bytes += piece.pages.size();
  pieces_first = pieces_.begin()->second.pages.first;
  pieces_end = pieces_.rbegin()->first;
}

void Ledger::erase(Pages range) {
  auto entry = pieces_.upper_bound(range.first);
  while (entry != pieces_.end() && entry->second.pages.overlaps(range)) {
    const Piece piece = entry->second;
    entry = pieces_.erase(entry);
    moved_bytes_ -= moved_bytes_in(piece.within(range));
    if (piece.origin == Piece::Origin::alloc_mem)
      alloc_mem_bytes -= piece.pages.within(range).size();
    for (const Pages side : {Pages{0, range.first}, Pages{range.end, all_pages.end}}) {
      const Piece rest = piece.within(side);
      if (!rest.pages.is_empty()) pieces_.emplace(rest.pages.end, rest);
    }
  }
}

void Ledger::clear_for_child() {
  erase(all_pages);
  exports.clear();
  unused.clear();
}

std::optional<std::uint64_t> Ledger::file_origin_of(Pages range) const {
  std::optional<std::uint64_t> origin;
  while (!range.is_empty()) {
    const std::optional<Piece> piece = first_piece_in(range);
    if (!piece || piece->pages.first != range.first) return {};
    if (origin && *origin != piece->offset - range.first) return {};
    origin = piece->offset - range.first;
    range.first = piece->pages.end;
  }
  return origin;
}

void Ledger::announce_replacement(Pages range, const char *reason) const {
  exports.for_each_over(range, [&](Export &exported, Pages) { exported.revoke(reason); });
  invalidate_watches(range);
}

void Ledger::invalidate_watches(Pages range) const {
  watches.for_each_over(range, [](Watch &watch, Pages) { watch.invalidate(); });
}

LedgerLock::LedgerLock(Mode mode) : mode_(mode) {
  const std::uint64_t all_signals = ~std::uint64_t{0};
  raw_call(SYS_rt_sigprocmask, SIG_SETMASK, &all_signals, &signal_mask_, sizeof signal_mask_);
  for (int pauses = 0;; pause_for_ledger(pauses), pauses += pauses < most_polite_pauses ? 1 : 0) {
    int seen = holders.load(std::memory_order_relaxed);
    if (mode == Mode::exclusive) {
      const bool is_taken = seen == 0 && holders.compare_exchange_strong(seen, held_exclusively);
      is_writer_waiting.store(!is_taken, std::memory_order_relaxed);
      if (is_taken) break;
    } else if (seen != held_exclusively && (!is_writer_waiting || pauses == most_polite_pauses) &&
               holders.compare_exchange_strong(seen, seen + 1)) {
      break;
    }
  }
  is_holder = true;
}

LedgerLock::~LedgerLock() {
  if (!mode_) return;
  is_holder = false;
  if (mode_ == Mode::exclusive) {
    // In the child of a fork no waiter is left to clear this, and elsewhere they set it again.
    is_writer_waiting.store(false, std::memory_order_relaxed);
    holders = 0;
  } else {
    --holders;
  }
  raw_call(SYS_rt_sigprocmask, SIG_SETMASK, &signal_mask_, 0, sizeof signal_mask_);
}

Ledger &LedgerLock::operator*() const { return *the_ledger; }

bool LedgerLock::is_held_by_this_thread() { return is_holder; }

bool LedgerLock::is_held_exclusively() { return holders == held_exclusively; }

void open_ledger() {
  // Not on the heap, and never destroyed: the hooks run until the process is gone.
  struct Home {
    RawPages pages;
    std::pmr::unsynchronized_pool_resource pool{&pages};
    Ledger ledger{&pool};
  };
  alignas(Home) static std::array<std::byte, sizeof(Home)> storage;
  the_ledger = &(new (storage.data()) Home)->ledger;
}

std::uint64_t shared_alloc_mem_bytes() { return alloc_mem_bytes; }

bool may_have_pieces(Pages range) { return range.overlaps({pieces_first, pieces_end}); }

}  // namespace transom::memory
