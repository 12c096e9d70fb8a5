#include "memory/adoption/swap.hpp"

#include "base/error.hpp"
#include "memory/adoption/placement.hpp"
#include "memory/host_file.hpp"
#include "memory/system/raw_call.hpp"
#include "memory/watching/monitor.hpp"

namespace transom::memory {
namespace {

constexpr int read_write = PROT_READ | PROT_WRITE;

int file_descriptor() { return host_file::own().descriptor(); }

// A sanitizer would take the gaps between heap blocks for an overrun.
[[gnu::no_sanitize_address]] bool is_zero_page(std::uint64_t page) {
  const auto *words = reinterpret_cast<const volatile std::uint64_t *>(pointer_to(page));
  for (std::size_t index = 0; index < page_size() / sizeof *words; ++index) {
    if (words[index] != 0) return false;
  }
  return true;
}

[[gnu::no_sanitize_address]] void rewrite_byte(std::uint64_t address) {
  auto *byte = reinterpret_cast<volatile char *>(pointer_to(address));
  *byte = *byte;
}

/// Calls `visit(run, whether it is all zeros)` for as long as that returns true.
bool all_runs_by_content(Pages pages, FunctionRef<bool(Pages, bool)> visit) {
  for (Pages run{pages.first, pages.first}; run.end < pages.end; run.first = run.end) {
    const bool is_zero = is_zero_page(run.first);
    do {
      run.end += page_size();
    } while (run.end < pages.end && is_zero_page(run.end) == is_zero);
    if (!visit(run, is_zero)) return false;
  }
  return true;
}

bool transfer_all(long call, Pages memory, std::uint64_t offset) {
  while (!memory.is_empty()) {
    const long count = raw_call(call, file_descriptor(), memory.first, memory.size(), offset);
    if (count <= 0) return false;
    memory.first += count;
    offset += count;
  }
  return true;
}

/// Visits the parts of a piece that lie in one huge page each, for as long as the test holds.
bool all_blocks(const Piece &piece, FunctionRef<bool(const Piece &)> test) {
  for (std::uint64_t at = round_down(piece.pages.first, huge_page_bytes); at < piece.pages.end;
       at += huge_page_bytes) {
    if (!test(piece.within({at, at + huge_page_bytes}))) return false;
  }
  return true;
}

/// Copies from the twin to the file, and maps what it copies, so that the owner meets no faults.
bool copy_block_to_file(const Piece &block, const ProcFile &pagemap) {
  const auto copy = [&](Pages run) {
    const std::uint64_t lead = run.first - block.twin_first;
    if (!transfer_all(SYS_pwrite64, run, block.offset + lead)) return false;
    const std::uint64_t first = block.pages.first + lead;
    raw_advise({first, first + run.size()}, advice_populate_write);
    return true;
  };
  if (block.origin == Piece::Origin::static_data) return copy(block.twin());
  return all_residences(pagemap, block.twin(), [&](Pages run, Residence residence) {
    if (residence == Residence::absent) return true;
    if (residence == Residence::borrowed) {
      return all_runs_by_content(run,
                                 [&](Pages part, bool is_zero) { return is_zero || copy(part); });
    }
    // The kernel makes a huge page only where there is a small one.
    if (run.size() == huge_page_bytes && copy({run.first, run.first + page_size()})) {
      raw_advise(block.pages, advice_collapse);
    }
    return copy(run);
  });
}

void fill_block(const Piece &block, Pages pages) {
  const bool is_whole = block.was_dense || block.origin == Piece::Origin::static_data;
  const long data = raw_call(SYS_lseek, file_descriptor(), block.offset, SEEK_DATA);
  if (!is_whole && (data == -ENXIO || (data > 0 && data - block.offset >= pages.size()))) return;
  raw_advise(pages, advice_populate_write);
  if (!transfer_all(SYS_pread64, pages, block.offset)) {
    die("there is no memory left to make shared pages private");
  }
  if (is_whole) return;
  // Private pages that were never written take no memory. A few are not worth a huge page's
  // break-up.
  std::uint64_t zeros = 0;
  all_runs_by_content(pages, [&](Pages run, bool is_zero) {
    zeros += is_zero ? run.size() : 0;
    return true;
  });
  if (zeros <= pages.size() / 8) return;
  all_runs_by_content(pages, [&](Pages run, bool is_zero) {
    if (is_zero) raw_advise(run, MADV_DONTNEED);
    return true;
  });
}

void apply_lock(const Piece &piece) {
  if (piece.lock == Piece::Lock::none) return;
  raw_call(SYS_mlock2, piece.pages.first, piece.pages.size(),
           piece.lock == Piece::Lock::on_fault ? MLOCK_ONFAULT : 0);
}

}  // namespace

std::uint64_t twin_hint_for(Pages pages) {
  constexpr std::uint64_t distance = std::uint64_t{1} << 44;
  return pages.first > 2 * distance ? pages.first - distance : pages.first + distance;
}

bool park_private_mapping(Piece &piece) {
  const Pages pages = piece.pages;
  piece.twin_first = raw_anonymous(twin_hint_for(pages), pages.size(), PROT_NONE);
  if (piece.twin_first == 0) return false;
  if (piece.lock != Piece::Lock::none) raw_call(SYS_munlock, pages.first, pages.size());
  if (raw_move(pages, piece.twin_first, remap_dontunmap)) {
    if (!has_failed(raw_call(SYS_mmap, pages.first, pages.size(), piece.protection,
                             MAP_SHARED | MAP_FIXED, file_descriptor(), piece.offset))) {
      copy_memory_policy(piece.twin_first, pages);
      // mlockall may be locking every new mapping.
      raw_call(SYS_munlock, pages.first, pages.size());
      apply_lock(piece);
      return true;
    }
    if (!raw_move(piece.twin(), pages.first)) die("the system would not put private pages back");
  } else {
    raw_unmap(piece.twin());
  }
  apply_lock(piece);
  return false;
}

bool restore_private_mapping(const Piece &piece) {
  if (!stop_monitoring(piece)) return false;
  if (raw_move(piece.twin(), piece.pages.first)) {
    apply_lock(piece);
    return true;
  }
  start_monitoring(piece);
  return false;
}

bool make_shared(Piece &piece, const ProcFile &pagemap) {
  // The parts of a mapping can join again only if it had its first page before it was split.
  rewrite_byte(piece.pages.first);
  piece.was_dense = resident_bytes(pagemap, piece.pages) == piece.pages.size();
  host_file::discard(piece.offset, piece.pages.size());
  if (!park_private_mapping(piece)) return false;
  const bool is_copied = all_blocks(piece, [&](const Piece &block) {
    const Placement placement(block.twin());
    if (!copy_block_to_file(block, pagemap)) return false;
    placement.apply_to(block.pages.first);
    return true;
  });
  if (is_copied && start_monitoring(piece)) {
    empty_twin(piece);
    return true;
  }
  if (!raw_move(piece.twin(), piece.pages.first))
    die("the system would not put private pages back");
  host_file::discard(piece.offset, piece.pages.size());
  return false;
}

bool make_private(const Piece &piece) {
  const Placement placement(piece.pages);
  Piece unlocked = piece;
  unlocked.lock = Piece::Lock::none;
  if (!restore_private_mapping(unlocked)) return false;
  fill_from_file(piece, piece.pages.first);
  placement.apply_to(piece.pages.first);
  apply_lock(piece);
  host_file::discard(piece.offset, piece.pages.size());
  return true;
}

void fill_from_file(const Piece &piece, std::uint64_t to) {
  const Pages pages{to, to + piece.pages.size()};
  raw_protect(pages, piece.protection | read_write);
  all_blocks(piece, [&](const Piece &block) {
    const std::uint64_t first = to + (block.pages.first - piece.pages.first);
    fill_block(block, {first, first + block.pages.size()});
    return true;
  });
  if ((piece.protection & read_write) != read_write) raw_protect(pages, piece.protection);
}

void empty_twin(const Piece &piece) {
  raw_call(SYS_munlock, piece.twin_first, piece.pages.size());
  raw_advise(piece.twin(), MADV_DONTNEED);
}

bool is_in_place(const Piece &piece, const std::optional<Area> &area) {
  return area && area->is_shared &&
         area->offset - area->pages.first == piece.offset - piece.pages.first;
}

bool is_locked(Pages pages) {
  return raw_call(SYS_msync, pages.first, pages.size(), MS_INVALIDATE) == -EBUSY;
}

}  // namespace transom::memory
