#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "memory/export_record.hpp"
#include "memory/pages.hpp"

namespace transom::memory {

class Ledger;

/// Offers a range of this process's memory to the other ranks of its host, through a record. It
/// takes the offer back, on any thread, when the program does something to the pages.
class Export {
 public:
  /// The range counts from the base. One thread at a time calls the functions of this group.
  Export(ExportRecord &record, std::uint64_t serial, std::uint64_t base, Range range);
  /// No origin may still be using it. Call return_unused_pages() afterwards.
  ~Export();
  Export(const Export &) = delete;
  Export &operator=(const Export &) = delete;

  enum class Source { none, transom, adopted };
  /// A brief offer is not worth keeping its pages shared through a fork.
  enum class Term { lasting, brief };
  /// Offers the whole range if it is shared already, and says how it came to be.
  Source offer_if_shared(bool takes_adopted_pages, Term term = Term::lasting);
  /// Adopts the pages under a part of the range. Returns null, or the reason for a refusal.
  const char *adopt(Range part);
  /// Replaces the offer. Returns false, and offers nothing, unless all the parts are shared.
  bool offer(std::span<const Range> parts);
  /// Where the range's first byte lies in the host's file, once all of it is offered.
  std::uint64_t file_offset() const { return file_origin_ + range_.first; }
  /// Why the last offer was taken back, or null if it stands.
  const char *revocation() const { return revocation_.load(std::memory_order_relaxed); }
  /// Forgets it, and what was offered.
  void accept_revocation();
  /// How much of a part is neither shared nor resident.
  std::int64_t absent_bytes(Range part) const;

  // For the holder of the ledger's lock.
  /// Sends new operations back to messages. Those under way are not waited for.
  void revoke(const char *reason);
  /// Offers again what was revoked, if it is all still shared.
  void renew(const Ledger &ledger);
  /// Whether an origin has a pointer into it, or it could never be shared again.
  bool must_stay_shared() const { return record_.is_kept() || is_irreplaceable_; }

 private:
  Pages pages_under(Range part) const { return Pages::under(base_ + part.first, part.size()); }
  void enlist(Ledger &ledger);
  bool publish(const Ledger &ledger);

  ExportRecord &record_;
  std::uint64_t serial_;
  std::uint64_t base_;
  Range range_;
  std::uint64_t file_origin_ = 0;
  Mappable offered_;
  bool is_enlisted_ = false;
  bool is_irreplaceable_ = false;
  std::atomic<const char *> revocation_{nullptr};
};

/// Makes adopted pages that no export needs private again. That may take long, so the caller should
/// hold no lock.
void return_unused_pages();

}  // namespace transom::memory
