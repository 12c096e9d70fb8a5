#include "memory/arenas.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "memory/adoption/give_back.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/host_file.hpp"
#include "memory/limits.hpp"
#include "memory/system/raw_call.hpp"
#include "memory/watching/hooks.hpp"
#include "memory/watching/remap.hpp"

namespace transom::memory {
namespace {

constexpr std::uint64_t smallest_arena = 1 << 20;
constexpr std::uint64_t largest_common_arena = 256 << 20;

// What the C library's malloc may hold back.
constexpr std::uint64_t largest_spare_block = 32 << 20;
constexpr std::uint64_t most_spare_bytes = 64 << 20;
constexpr std::size_t most_spare_blocks = 64;

/// Four sizes to each doubling, so that a spare block suits many requests.
std::uint64_t block_size_for(std::uint64_t bytes) {
  const std::uint64_t step = bytes > largest_spare_block ? 0 : std::bit_floor(bytes) / 4;
  return round_up(bytes, std::max(page_size(), step));
}

/// Maps the file over private pages whose contents nobody needs.
bool share_fresh_pages(Ledger &ledger, Pages pages, std::uint64_t offset) {
  Piece piece{.pages = pages,
              .offset = offset,
              .twin_first = raw_anonymous(twin_hint_for(pages), pages.size()),
              .origin = Piece::Origin::alloc_mem};
  if (piece.twin_first == 0) return false;
  empty_twin(piece);
  // The monitor may have yet to hear of a raw call that unmapped an earlier piece here.
  ledger.for_each_piece_in(pages, [&](const Piece &old) { forget(ledger, old); });
  if (has_failed(raw_call(SYS_mmap, pages.first, pages.size(), piece.protection,
                          MAP_SHARED | MAP_FIXED, host_file::own().descriptor(), offset))) {
    raw_unmap(piece.twin());
    return false;
  }
  ledger.invalidate_watches(pages);
  ledger.record(piece);
  return true;
}

}  // namespace

Arenas::Arena &Arenas::arena_of(Pages block) { return arenas_.upper_bound(block.first)->second; }

std::optional<Pages> Arenas::take(std::uint64_t size, std::uint64_t alignment) {
  if (size > all_pages.end / 4 || alignment > all_pages.end / 4) return {};
  size = block_size_for(size);
  alignment = std::max(alignment, page_size());
  std::optional<Pages> block = take_spare(size, alignment);
  if (!block) {
    std::optional<std::uint64_t> first = space_.take(size, alignment);
    if (!first && add_arena(size + alignment - page_size())) first = space_.take(size, alignment);
    if (!first) return {};
    block = {*first, *first + size};
    arena_of(*block).taken_bytes += size;
  }
  if (shared_alloc_mem_bytes() != total_bytes_) share_again(*block);
  return block;
}

std::optional<Pages> Arenas::take_spare(std::uint64_t size, std::uint64_t alignment) {
  const auto found = std::find_if(spare_.rbegin(), spare_.rend(), [&](Pages block) {
    return block.size() == size && (block.first & (alignment - 1)) == 0;
  });
  if (found == spare_.rend()) return {};
  const Pages block = *found;
  spare_.erase(std::next(found).base());
  spare_bytes_ -= size;
  return block;
}

bool Arenas::add_arena(std::uint64_t least_size) {
  const std::uint64_t usual = std::clamp(total_bytes_, smallest_arena, largest_common_arena);
  const std::uint64_t size = std::max(least_size, host_file::is_limited() ? 0 : usual);
  if (is_overcommit_strict() || !host_file::can_spare(size) || !can_spare_addresses(2 * size)) {
    return false;
  }
  // Without them a fork still gives the child its own copy, and the rest is as for shared memory.
  install_hooks();
  // Private pages come first, because the kernel checks their size against what the host has. One
  // more keeps the free space of two arenas apart.
  const std::uint64_t first = raw_anonymous(0, size + page_size());
  if (first == 0) return false;
  Arena arena{{first, first + size}, 0, 0};
  std::optional<Error> fault;
  attempt(fault, [&] { arena.offset = host_file::reserve(first, size); });
  if (fault || !share_fresh_pages(*LedgerLock(), arena.pages, arena.offset)) {
    if (!fault) host_file::release(arena.offset, size);
    raw_unmap({first, first + size + page_size()});
    return false;
  }
  arenas_.emplace(arena.pages.end, arena);
  total_bytes_ += size;
  space_.give(first, size);
  return true;
}

/// A fork has made arenas private. A block that a window has had adopted meanwhile stays as it is.
void Arenas::share_again(Pages block) {
  const Arena &arena = arena_of(block);
  const LedgerLock ledger;
  if (ledger->first_piece_in(block)) return;
  share_fresh_pages(*ledger, block, arena.offset + (block.first - arena.pages.first));
}

void Arenas::give(Pages block) {
  if (block.size() > largest_spare_block || host_file::is_limited()) return release(block);
  spare_.push_back(block);
  spare_bytes_ += block.size();
  while (spare_bytes_ > most_spare_bytes || spare_.size() > most_spare_blocks) {
    spare_bytes_ -= spare_.front().size();
    release(spare_.front());
    spare_.pop_front();
  }
}

void Arenas::release(Pages block) {
  Arena &arena = arena_of(block);
  const FreeSpace::Gap gap = space_.give(block.first, block.size());
  arena.taken_bytes -= block.size();
  if (arena.taken_bytes != 0) {
    const LedgerLock ledger;
    ledger->invalidate_watches(block);
    ledger->for_each_piece_in(
        block, [](const Piece &piece) { host_file::discard(piece.offset, piece.pages.size()); });
    // Adopted pages are monitored, and have been cleared.
    if (!ledger->first_piece_in(block)) raw_advise(block, MADV_DONTNEED);
    return;
  }
  const Arena gone = arena;
  space_.remove(gap);
  arenas_.erase(gone.pages.end);
  total_bytes_ -= gone.pages.size();
  // While the addresses are taken, no other thread can be given them, and so their place in the
  // file.
  {
    const LedgerLock ledger;
    const SystemCall cover{SYS_mmap,
                           {word_of(gone.pages.first), word_of(gone.pages.size()), PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1}};
    ledger->invalidate_watches(gone.pages);
    if (has_failed(replace_pieces(*ledger, cover, gone.pages))) return;
  }
  if (host_file::is_open()) host_file::release(gone.offset, gone.pages.size());
  raw_unmap({gone.pages.first, gone.pages.end + page_size()});
}

}  // namespace transom::memory
