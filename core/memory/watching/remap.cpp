#include "memory/watching/remap.hpp"

#include "base/error.hpp"
#include "memory/adoption/give_back.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/host_file.hpp"
#include "memory/watching/monitor.hpp"

namespace transom::memory {
namespace {

/// Shares a piece again where its twin now lies. If the system refuses, it becomes private.
void share_again(Ledger &ledger, Piece piece) {
  if (park_private_mapping(piece)) {
    start_monitoring(piece);
    ledger.record(piece);
    note_unused(ledger, piece.pages);
    return;
  }
  ledger.announce_replacement(piece.pages, "the system refused to swap the pages");
  fill_from_file(piece, piece.pages.first);
  host_file::discard(piece.offset, piece.pages.size());
}

/// For stranded pieces. The kernel answers for the twins, which stand in for the length of the
/// call, and the shared pages then follow them. So whatever has pinned the pages keeps them.
long remap_twins(Ledger &ledger, const SystemCall &call, Pages source, Pages destination) {
  std::pmr::list<Piece> pieces(ledger.unused.get_allocator());
  long result = 0;
  reconcile(ledger, source);
  ledger.for_each_piece_in(source, [&](const Piece &piece) {
    if (result == 0 && !restore_private_mapping(piece)) result = -ENOMEM;
    if (result != 0) return;
    pieces.push_back(piece);
    ledger.erase(piece.pages);
  });
  if (result == 0) result = replace_pieces(ledger, call, destination);

  const std::uint64_t size =
      has_failed(result) ? source.size() : round_up(call.arguments[2], page_size());
  for (const Piece &piece : pieces) {
    // A move of several mappings may fail after the first few.
    const bool is_gone = raw_call(SYS_msync, piece.pages.first, page_size(), 0) == -ENOMEM;
    const std::uint64_t first = !has_failed(result) ? result
                                : is_gone           ? destination.first
                                                    : source.first;
    if (first != source.first || size < source.size()) {
      ledger.announce_replacement(piece.pages, "the program has moved the pages");
    }
    const Piece lost = piece.within({source.first + size, source.end});
    if (!lost.pages.is_empty()) host_file::discard(lost.offset, lost.pages.size());
    Piece kept = piece.within({source.first, source.first + size});
    if (kept.pages.is_empty()) continue;
    kept.pages = {kept.pages.first - source.first + first, kept.pages.end - source.first + first};
    share_again(ledger, kept);
  }
  return result;
}

}  // namespace

long replace_pieces(Ledger &ledger, const SystemCall &call, Pages range) {
  bool is_possible = true;
  ledger.for_each_piece_in(
      range, [&](const Piece &piece) { is_possible = is_possible && stop_monitoring(piece); });
  // brk returns the break, whether or not it has moved.
  const long refusal = call.number == SYS_brk ? raw_call(SYS_brk, 0) : -ENOMEM;
  const long result = is_possible ? call.run() : refusal;
  // A call that fails may have unmapped pages first, and mremap keeps those that face a hole.
  const ProcFile maps("/proc/self/maps");
  while (std::optional<Piece> piece = ledger.first_piece_in(range)) {
    bool has_survived = has_failed(result) || result == refusal;
    if (maps && (has_survived || call.number == SYS_mremap)) {
      const std::optional<Area> area = area_at(maps, piece->pages.first);
      piece = piece->within(area ? area->pages : Pages::under(piece->pages.first, 1));
      has_survived = is_in_place(*piece, area);
    }
    has_survived ? static_cast<void>(start_monitoring(*piece)) : forget(ledger, *piece);
    range.first = piece->pages.end;
  }
  return result;
}

std::array<Pages, 2> edges_around(Pages range) {
  if (range.is_empty() || range.first == 0) return {};
  return {Pages{range.first - page_size(), range.first}, Pages{range.end, range.end + page_size()}};
}

void introduce_twins(Ledger &ledger, Pages mapping) {
  for (const Pages edge : edges_around(mapping)) {
    reconcile(ledger, edge);
    const std::optional<Piece> piece = ledger.first_piece_in(edge);
    if (!piece || piece->origin != Piece::Origin::anonymous) continue;
    if (!restore_private_mapping(*piece)) continue;
    ledger.erase(edge);
    share_again(ledger, *piece);
  }
}

long remap_pieces(Ledger &ledger, const SystemCall &call, Pages source, Pages destination) {
  if (vacate(ledger, source, "the pages were given back for mremap")) {
    return replace_pieces(ledger, call, destination);
  }
  long result = 0;
  const auto remap = [&](StoppedThreads) {
    result = remap_twins(ledger, call, source, destination);
  };
  if (pause_program(ledger, remap) == nullptr) return result;
  // No other thread may be using memory that can move.
  if ((call.arguments[3] & MREMAP_MAYMOVE) != 0)
    return remap_twins(ledger, call, source, destination);
  const std::uint64_t end = source.first + round_up(call.arguments[2], page_size());
  return end <= source.end ? replace_pieces(ledger, call, {end, source.end}) : -ENOMEM;
}

}  // namespace transom::memory
