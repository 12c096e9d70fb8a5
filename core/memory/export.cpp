#include "memory/export.hpp"

#include <algorithm>

#include "memory/adoption/adopt.hpp"
#include "memory/adoption/give_back.hpp"
#include "memory/host_file.hpp"
#include "memory/shared_memory.hpp"
#include "memory/system/procfs.hpp"
#include "memory/watching/monitor.hpp"

namespace transom::memory {

Export::Export(ExportRecord &record, std::uint64_t serial, std::uint64_t base, Range range)
    : record_(record), serial_(serial), base_(base), range_(range) {
  record_.write(serial_, {});
}

Export::~Export() {
  // In the child of a fork, the record is still the parent's.
  if (!host_file::is_open()) return;
  if (is_enlisted_) {
    const LedgerLock ledger;
    ledger->exports.remove(pages_under(range_), *this);
    note_unused(*ledger, pages_under(range_));
  }
  record_.write(0, {});
}

void Export::enlist(Ledger &ledger) {
  if (!std::exchange(is_enlisted_, true)) ledger.exports.add(pages_under(range_), *this);
}

Export::Source Export::offer_if_shared(bool takes_adopted_pages, Term term) {
  if (range_.is_empty()) return Source::none;
  const std::uint64_t address = base_ + range_.first;
  if (const auto offset = SharedMemory::offset_of(pointer_to(address), range_.size())) {
    file_origin_ = *offset - range_.first;
    record_.write(serial_, {file_origin_, 1, {range_}});
    return Source::transom;
  }
  if (!may_have_pieces(pages_under(range_))) return Source::none;
  std::optional<Piece> piece;
  {
    const LedgerLock ledger;
    piece = ledger->first_piece_in(pages_under(range_));
    if (!piece || !ledger->file_origin_of(pages_under(range_))) return Source::none;
  }
  const bool is_alloc_mem = piece->origin == Piece::Origin::alloc_mem;
  if (!is_alloc_mem && !takes_adopted_pages) return Source::none;
  if (!is_alloc_mem) await_raw_calls();
  is_irreplaceable_ = is_alloc_mem && term == Term::lasting &&
                      (!takes_adopted_pages || prepare_to_adopt() != nullptr);
  if (!offer({&range_, 1})) return Source::none;
  return is_alloc_mem ? Source::transom : Source::adopted;
}

const char *Export::adopt(Range part) {
  enlist(*LedgerLock());
  return memory::adopt(pages_under(part));
}

bool Export::offer(std::span<const Range> parts) {
  const LedgerLock ledger;
  enlist(*ledger);
  offered_.count = std::ranges::copy(parts, offered_.ranges.begin()).out - offered_.ranges.begin();
  if (publish(*ledger)) return true;
  revoke("the program replaced pages while they were adopted");
  return false;
}

bool Export::publish(const Ledger &ledger) {
  std::optional<std::uint64_t> origin;
  for (const Range part : offered_.parts()) {
    const auto own = ledger.file_origin_of(pages_under(part));
    if (!own || (origin && origin != own)) return false;
    origin = own;
  }
  if (!origin) return false;
  offered_.file_origin = file_origin_ = *origin + base_;
  record_.write(serial_, offered_);
  revocation_ = nullptr;
  return true;
}

void Export::revoke(const char *reason) {
  record_.write(serial_, {});
  revocation_ = reason;
}

void Export::accept_revocation() {
  const LedgerLock ledger;
  offered_ = {};
  record_.write(serial_, {});
  revocation_ = nullptr;
}

std::int64_t Export::absent_bytes(Range part) const {
  const ProcFile pagemap("/proc/self/pagemap");
  Pages rest = pages_under(part);
  std::uint64_t bytes = 0;
  while (!rest.is_empty()) {
    const std::optional<Piece> piece = LedgerLock()->first_piece_in(rest);
    const Pages gap{rest.first, piece ? piece->pages.first : rest.end};
    bytes += gap.size() - resident_bytes(pagemap, gap);
    rest.first = piece ? piece->pages.end : rest.end;
  }
  return static_cast<std::int64_t>(bytes);
}

void Export::renew(const Ledger &ledger) { publish(ledger); }

}  // namespace transom::memory
