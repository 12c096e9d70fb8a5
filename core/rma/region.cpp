#include "rma/region.hpp"

#include <algorithm>
#include <atomic>

#include "base/settings.hpp"
#include "base/threads.hpp"
#include "memory/adoption/adopt.hpp"

namespace transom::rma {
namespace {

/// A region with room for several huge pages is adopted in whole ones.
constexpr std::int64_t small_chunk_bytes = 256 << 10;
constexpr std::int64_t least_bytes_for_huge_chunks = 8 << 20;

// Low estimates of what a message costs, in nanoseconds, so that adoption never comes too early.
constexpr std::int64_t message_cost = 40;
constexpr std::int64_t round_trip_cost = 150;
constexpr std::int64_t wakeup_cost = 3000;
constexpr std::int64_t bytes_per_nanosecond = 16;
constexpr int most_counted_refusals = 8;

/// A shared page takes memory as soon as it is read, and a private one does not. So beyond this
/// much, a part is adopted only if half of it is resident.
constexpr std::int64_t most_absent_bytes = 64 << 20;

std::atomic<std::uint64_t> last_serial{0};

settings::Adoption policy() { return static_cast<settings::Adoption>(settings::adoption.value()); }

}  // namespace

Region::Region(std::uint64_t base, Range range, RegionRecord &record, std::uint64_t record_offset,
               bool may_adopt)
    : base_(base),
      range_(range),
      record_offset_(record_offset),
      serial_(++last_serial),
      export_(record, serial_, base, range),
      may_adopt_(may_adopt && policy() != settings::Adoption::off && !range.is_empty()) {
  using Source = memory::Export::Source;
  const Source source = export_.offer_if_shared(may_adopt_);
  if (source != Source::none) offered_.add(range);
  if (range.is_empty()) {
    reason_ = "this rank exposes no memory";
  } else if (source == Source::transom) {
    permanent_offset_ = export_.file_offset();
    reason_ = "the memory comes from Transom, which shares it from the start";
  } else if (source == Source::adopted) {
    reason_ = "the pages were adopted";
  } else if (policy() == settings::Adoption::off) {
    reason_ = "TRANSOM_ADOPTION is off";
  } else if (!may_adopt) {
    reason_ =
        "the info key transom_adoption is false, or no other rank of the window is on this host";
  } else {
    reason_ = "messages have so far cost less than adopting the pages would";
    if (is_adopted_at_once()) adopt_now();
  }
}

bool Region::is_adopted_at_once() { return policy() == settings::Adoption::always; }

Region::Mapped Region::mapped() const {
  if (range_.is_empty()) return Mapped::all;
  if (export_.revocation() != nullptr || offered_.bytes() == 0) return Mapped::none;
  return offered_.bytes() == range_.size() ? Mapped::all : Mapped::part;
}

Range Region::chunks_under(Range touched) const {
  const std::uint64_t chunk =
      range_.size() < least_bytes_for_huge_chunks ? small_chunk_bytes : memory::huge_page_bytes;
  // One chunk of a small region may as well be all of it.
  if (range_.size() <= small_chunk_bytes) return range_;
  const auto first = static_cast<std::int64_t>(round_down(base_ + touched.first, chunk) - base_);
  const auto end = static_cast<std::int64_t>(round_up(base_ + touched.end, chunk) - base_);
  return {std::max(range_.first, first), std::min(range_.end, end)};
}

void Region::note_message(Range touched, std::int64_t bytes, bool starts_burst) {
  if (!may_adopt_) return;
  if (export_.revocation() != nullptr && offered_.bytes() != 0) offered_ = {};
  if (offered_.contains(touched)) return;
  if (!wanted_.contains(touched)) wanted_.add(chunks_under(touched));
  debt_ += message_cost + bytes / bytes_per_nanosecond;
  if (starts_burst)
    debt_ += is_library_thread() || is_oversubscribed() ? wakeup_cost : round_trip_cost;

  if (memory::is_swapping()) return;
  if (plan_.bytes() == 0) {
    const std::int64_t price = memory::price_of_adopting(wanted_.bytes() - offered_.bytes());
    if (debt_ >> (2 * refusals_) < price) return;
    plan_adoption();
  }
  // The rank serves nobody during a step, so as much time again passes before the next.
  const Clock::time_point start = Clock::now();
  if (start >= next_step_at_ && take_step()) next_step_at_ = start + 2 * (Clock::now() - start);
}

void Region::adopt_now() {
  if (!may_adopt_ || mapped() == Mapped::all) return;
  wanted_.add(range_);
  begin_plan(wanted_.parts());
  while (take_step()) {
  }
}

void Region::plan_adoption() {
  std::vector<Range> parts;
  std::int64_t allowance = most_absent_bytes;
  for (const Range part : wanted_.parts()) {
    const std::int64_t absent = export_.absent_bytes(part);
    const std::int64_t excess = std::max<std::int64_t>(2 * absent - part.size(), 0);
    if (excess <= allowance) {
      allowance -= excess;
      parts.push_back(part);
    }
  }
  begin_plan(parts);
  if (plan_.bytes() == offered_.bytes()) refuse("most of the busy memory has never been written");
}

void Region::begin_plan(std::span<const Range> parts) {
  debt_ = 0;
  if (export_.revocation() != nullptr) offered_ = {};
  plan_ = offered_;
  for (const Range part : parts) plan_.add(part);
  next_byte_ = range_.first;
  next_step_at_ = {};
}

/// Returns whether more are to come. Origins learn of the parts only at the end, since one that
/// alternates between the routes must wait for its messages at each change.
bool Region::take_step() {
  std::int64_t budget = memory::most_bytes_in_one_stop;
  for (const Range part : plan_.parts()) {
    while (next_byte_ < part.end) {
      if (budget <= 0) return true;
      const std::int64_t first = std::max(next_byte_, part.first);
      const auto limit = static_cast<std::int64_t>(
          round_down(base_ + first + memory::most_bytes_in_one_stop, memory::huge_page_bytes) -
          base_);
      const Range step{first, std::min(part.end, limit)};
      next_byte_ = step.end;
      if (offered_.contains(step)) continue;
      budget -= step.size();
      if (const char *refusal = export_.adopt(step)) {
        refuse(refusal);
        return false;
      }
    }
  }
  if (plan_.bytes() == 0) return false;
  if (!export_.offer(plan_.parts())) {
    refuse(export_.revocation() != nullptr ? export_.revocation() : reason_);
    return false;
  }
  offered_ = std::exchange(plan_, {});
  debt_ = 0;
  refusals_ = 0;
  reason_ = "the pages were adopted";
  return false;
}

void Region::refuse(const char *reason) {
  plan_ = {};
  refusals_ = std::min(refusals_ + 1, most_counted_refusals);
  reason_ = reason;
  if (export_.revocation() != nullptr) {
    offered_ = {};
    export_.accept_revocation();
  }
}

}  // namespace transom::rma
