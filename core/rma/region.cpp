#include "rma/region.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "base/mapping.hpp"
#include "base/settings.hpp"
#include "base/threads.hpp"
#include "memory/host_file.hpp"
#include "memory/shared_memory.hpp"
#include "rma/adoption/pages.hpp"
#include "transport/engine.hpp"

namespace transom::rma {
namespace {

constexpr std::int64_t chunk_bytes = 256 << 10;

// Low estimates of what a message costs, in nanoseconds, so that adoption never comes too early.
constexpr std::int64_t message_cost = 40;
constexpr std::int64_t round_trip_cost = 150;
constexpr std::int64_t wakeup_cost = 3000;
constexpr std::int64_t bytes_per_nanosecond = 16;
constexpr int most_counted_refusals = 8;
/// Each adoption reads the list of all mappings, so a great many must be paid for by traffic.
constexpr std::size_t most_unpaid_adoptions = 128;

class DeferredAdoption final : public transport::Task {
 public:
  void add(Region *region) {
    regions_.insert(region);
    is_ready_.store(true, std::memory_order_relaxed);
  }
  void remove(Region *region) { regions_.erase(region); }

  bool is_ready() const override { return is_ready_.load(std::memory_order_relaxed); }
  void advance() override {
    const transport::EngineLock lock;
    is_ready_.store(false, std::memory_order_relaxed);
    for (Region *region : std::exchange(regions_, {})) region->try_adoption();
  }

 private:
  std::unordered_set<Region *> regions_;
  std::atomic<bool> is_ready_{false};
};

struct Regions {
  DeferredAdoption deferred;
  std::unordered_set<Region *> adopted;
  std::uint64_t last_serial = 0;
};

Regions &regions() {
  static auto *instance = new Regions;
  return *instance;
}

settings::Adoption policy() { return static_cast<settings::Adoption>(settings::adoption.value()); }

adoption::Pages pages_under(std::uint64_t base, Range range) {
  if (range.is_empty()) return {};
  return {round_down(base + range.first, page_size()), round_up(base + range.end, page_size())};
}

}  // namespace

Region::Region(std::uint64_t base, Range range, RegionRecord &record, std::uint64_t record_offset,
               bool may_adopt)
    : base_(base),
      range_(range),
      record_(record),
      record_offset_(record_offset),
      serial_(++regions().last_serial),
      may_adopt_(false) {
  const auto shared = memory::SharedMemory::offset_of(pointer_to(base + range.first), range.size());
  permanent_offset_ = shared.value_or(0);
  publish(shared ? range : Range{}, permanent_offset_);
  if (range.is_empty()) {
    reason_ = "this rank exposes no memory";
  } else if (shared) {
    reason_ = "the memory comes from Transom, which shares it from the start";
  } else if (policy() == settings::Adoption::off) {
    reason_ = "TRANSOM_ADOPTION is off";
  } else if (!may_adopt) {
    reason_ =
        "the info key transom_adoption is false, or no other rank of the window is on this host";
  } else {
    may_adopt_ = true;
    reason_ = "messages have so far cost less than adopting the pages would";
    const bool is_free = range.size() >= static_cast<std::int64_t>(page_size()) &&
                         adoption::is_adopted(pages_under(base, range));
    if ((policy() == settings::Adoption::always || is_free) &&
        regions().adopted.size() < most_unpaid_adoptions) {
      wanted_ = range;
      try_adoption();
    }
  }
}

Region::~Region() {
  serial_ = 0;
  withdraw();
  give_back("");
  regions().deferred.remove(this);
}

void Region::publish(Range mappable, std::uint64_t file_offset) {
  record_.write(serial_, {file_offset - mappable.first, mappable.is_empty() ? 0U : 1U, {mappable}});
}

Region::Route Region::route() const {
  if (permanent_offset_ != 0 || adopted_.size() == range_.size()) return Route::mapped;
  return adopted_.is_empty() ? Route::messaged : Route::partly_mapped;
}

std::int64_t Region::price_of_adoption() const {
  return adoption::estimate_cost(wanted_.size() - adopted_.size()) << (2 * refusals_);
}

void Region::note_message(Range touched, std::int64_t bytes, bool starts_burst) {
  if (!may_adopt_ || adopted_.contains(touched)) return;
  const Range chunks{
      std::max(range_.first, static_cast<std::int64_t>(round_down(touched.first, chunk_bytes))),
      std::min(range_.end, static_cast<std::int64_t>(round_up(touched.end, chunk_bytes)))};
  wanted_ = wanted_.is_empty()
                ? chunks
                : Range{std::min(wanted_.first, chunks.first), std::max(wanted_.end, chunks.end)};
  debt_ += message_cost + bytes / bytes_per_nanosecond;
  if (starts_burst)
    debt_ += is_library_thread() || is_oversubscribed() ? wakeup_cost : round_trip_cost;
  if (debt_ < price_of_adoption() || adoption::is_forking()) return;
  adoption::refresh_estimate();
  if (debt_ >= price_of_adoption()) try_adoption();
}

void Region::try_adoption() {
  debt_ = 0;
  if (wanted_.is_empty()) return;
  const adoption::Outcome outcome = adoption::adopt(pages_under(base_, wanted_));
  if (outcome.refusal != nullptr) {
    reason_ = outcome.refusal;
    if (outcome.suits_program_thread) return regions().deferred.add(this);
    refusals_ = std::min(refusals_ + 1, most_counted_refusals);
    return;
  }
  adoption::release(pages_under(base_, adopted_));
  adopted_ = wanted_;
  refusals_ = 0;
  reason_ = "the pages were adopted";
  regions().adopted.insert(this);
  publish(adopted_, memory::host_file::adopted_offset_of(base_ + adopted_.first));
}

void Region::withdraw() { publish({}, 0); }

void Region::give_back(const char *reason) {
  if (adopted_.is_empty()) return;
  adoption::release(pages_under(base_, std::exchange(adopted_, {})));
  regions().adopted.erase(this);
  reason_ = reason;
}

void start_deferred_adoption() { transport::add_task(regions().deferred); }

std::vector<Region *> adopted_regions() {
  return {regions().adopted.begin(), regions().adopted.end()};
}

}  // namespace transom::rma
