#pragma once

#include <vector>

#include "tools/checker/analysis/access.hpp"
#include "tools/checker/analysis/byte_set.hpp"
#include "tools/checker/order/strand.hpp"

// A program may make millions of small atomic operations between two synchronisations, and they
// seldom conflict with anything. So after a call site's first few, those with nothing but other
// atomic operations between them travel as one access. It has the first one's completion and the
// last one's issue, so it races only with what all of them do.
namespace transom::checker {

/// Counts the accesses that are not atomic.
inline constinit std::uint64_t plain_accesses = 0;

struct Merger {
  int owner = 0;
  bool is_listed = false;
  std::uint64_t era = 0;
  Access access;
  ByteSet bytes;
};

/// Those of one call site, for each target.
class Mergers {
 public:
  /// The open merger that an access of now would join, or null.
  [[gnu::always_inline]] Merger *find(int rank, const Shared<Clock> &known, Lane lane,
                                      Locks locks) {
    if (static_cast<std::size_t>(rank) >= by_rank_.size() || !by_rank_[rank]) return nullptr;
    Merger &merger = *by_rank_[rank];
    const Circumstances &when = merger.access.circumstances;
    const bool fits = merger.access.known == known && merger.era == releases + plain_accesses &&
                      when.locks == locks && when.issued.lane == lane;
    return fits ? &merger : nullptr;
  }

  /// Records the access, or starts a merger with it.
  void start(int rank, int owner, Access access);

 private:
  std::vector<Shared<Merger>> by_rank_;
  std::uint64_t counted_since_ = 0;
  std::uint32_t count_ = 0;
};

void close_merged_accesses();

}  // namespace transom::checker
