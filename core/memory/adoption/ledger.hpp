#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory_resource>
#include <optional>

#include "memory/adoption/interval_index.hpp"
#include "memory/pages.hpp"

namespace transom::memory {

class Export;
class Watch;

/// Pages that the program takes for private, and that really lie in the host's file. Their private
/// mapping, the twin, waits empty at another address with all its properties. Moved back, it joins
/// its old neighbours again.
struct Piece {
  enum class Origin : std::uint8_t { anonymous, static_data, alloc_mem };
  enum class Lock : std::uint8_t { none, whole, on_fault };

  Pages pages;
  std::uint64_t offset = 0;
  std::uint64_t twin_first = 0;
  Origin origin = Origin::anonymous;
  int protection = PROT_READ | PROT_WRITE;
  Lock lock = Lock::none;
  /// Every page was resident, so none is resident only because it was read while shared.
  bool was_dense = false;

  Pages twin() const { return {twin_first, twin_first + pages.size()}; }
  Piece within(Pages range) const {
    Piece part = *this;
    part.pages = pages.within(range);
    part.offset += part.pages.first - pages.first;
    part.twin_first += part.pages.first - pages.first;
    return part;
  }
};

/// All that the hooks must know of the address space. They may run inside malloc or a signal
/// handler, so it has its own allocator, and whoever holds its lock takes no other.
class Ledger {
 public:
  explicit Ledger(std::pmr::memory_resource *memory)
      : exports(memory), watches(memory), unused(memory), pieces_(memory) {}

  /// The part in the range of the first piece that reaches into it.
  std::optional<Piece> first_piece_in(Pages range) const;
  /// Calls `visit(piece)` for each such part, in order. It may change the ledger.
  template <class Visit>
  void for_each_piece_in(Pages range, Visit visit) const {
    while (const std::optional<Piece> piece = first_piece_in(range)) {
      range.first = piece->pages.end;
      visit(*piece);
    }
  }
  /// Replaces whatever it overlaps.
  void record(const Piece &piece);
  void erase(Pages range);
  /// The child of a fork has private pages, and none of the parent's windows.
  void clear_for_child();
  /// Whether the program has moved a piece away from the address whose place in the file it holds.
  bool has_moved_pieces() const { return moved_bytes_ != 0; }

  /// Where address 0 would lie in the file, if one stretch of it holds all of the range.
  std::optional<std::uint64_t> file_origin_of(Pages range) const;

  /// Tells the exports and watches over a range that other pages will be there.
  void announce_replacement(Pages range, const char *reason) const;
  void invalidate_watches(Pages range) const;

  IntervalIndex<Export> exports;
  IntervalIndex<Watch> watches;
  /// Ranges that may hold pieces which no export needs.
  std::pmr::list<Pages> unused;

 private:
  /// By the end of their pages.
  std::pmr::map<std::uint64_t, Piece> pieces_;
  std::uint64_t moved_bytes_ = 0;
};

/// The lock of the ledger. It holds this thread's signals back, and keeps the program's memory
/// calls out: all of them if exclusive, and otherwise those that concern a piece.
class LedgerLock {
 public:
  enum class Mode { shared, exclusive };

  explicit LedgerLock(Mode mode = Mode::exclusive);
  ~LedgerLock();
  LedgerLock(LedgerLock &&other) noexcept
      : mode_(std::exchange(other.mode_, std::nullopt)), signal_mask_(other.signal_mask_) {}

  Ledger &operator*() const;
  Ledger *operator->() const { return &**this; }

  static bool is_held_by_this_thread();
  static bool is_held_exclusively();

 private:
  std::optional<Mode> mode_;
  std::uint64_t signal_mask_ = 0;
};

/// Once, before the first lock.
void open_ledger();
/// False if the ledger surely has no piece in the range. It needs no lock.
bool may_have_pieces(Pages range = all_pages);
/// The size of all pieces that came from MPI_Alloc_mem. It needs no lock.
std::uint64_t shared_alloc_mem_bytes();

}  // namespace transom::memory
