#include "rma/exposure.hpp"

#include "rma/coverage.hpp"

namespace transom::rma {
namespace {

constexpr std::size_t records_per_block = 64;

}  // namespace

void EndExposure::operator()(Exposure *exposure) const {
  {
    const transport::EngineLock lock;
    delete exposure;
  }
  memory::return_unused_pages();
}

Region &Exposure::expose(std::int64_t size, RegionRecord &record) {
  return region_of(*regions_.emplace(0, Attachment{size, {&record, 0}}).first);
}

Region &Exposure::region_of(Attachments::value_type &entry) {
  auto &[end, slot, region] = entry.second;
  if (!region) {
    region = std::make_unique<Region>(base_, Range{entry.first, end}, *slot.record, slot.offset,
                                      may_adopt_);
  }
  return *region;
}

Exposure::Slot Exposure::take_slot() {
  if (spare_slots_.empty()) {
    const memory::SharedBlock &block =
        record_blocks_.emplace_back(records_per_block * sizeof(RegionRecord));
    for (std::size_t index = 0; index < records_per_block; ++index) {
      spare_slots_.push_back(
          {block.as<RegionRecord>() + index, block.offset() + index * sizeof(RegionRecord)});
    }
  }
  const Slot slot = spare_slots_.back();
  spare_slots_.pop_back();
  return slot;
}

void Exposure::attach(const void *address, std::int64_t size) {
  Range range{static_cast<std::int64_t>(address_of(address)), 0};
  if (size == 0) {
    empty_attachments_.insert(range.first);
    return;
  }
  if (range.first < 0 || __builtin_add_overflow(range.first, size, &range.end)) {
    fail(ErrorClass::size, size, " bytes at ", Hex{address_of(address)}, " pass the end of memory");
  }
  const auto after = regions_.lower_bound(range.end);
  if (after != regions_.begin()) {
    const Range other{std::prev(after)->first, std::prev(after)->second.end};
    if (other.end > range.first) {
      fail(ErrorClass::rma_attach, "the ", size, " bytes at ", Hex{address_of(address)},
           " overlap the ", other.size(), " bytes attached at ",
           Hex{static_cast<std::uint64_t>(other.first)});
    }
  }
  const auto entry = regions_.try_emplace(after, range.first, Attachment{range.end, take_slot()});
  if (Region::is_adopted_at_once()) region_of(*entry);
}

void Exposure::detach(const void *address) {
  const auto first = static_cast<std::int64_t>(address_of(address));
  if (const auto empty = empty_attachments_.find(first); empty != empty_attachments_.end()) {
    empty_attachments_.erase(empty);
    return;
  }
  const auto found = regions_.find(first);
  if (found == regions_.end()) {
    fail(ErrorClass::rma_attach, "no attached region starts at ", Hex{address_of(address)});
  }
  spare_slots_.push_back(found->second.slot);
  regions_.erase(found);
}

Region *Exposure::region_holding(Range range) {
  auto after = regions_.upper_bound(range.first);
  if (after == regions_.begin() || std::prev(after)->second.end < range.end) return nullptr;
  return &region_of(*std::prev(after));
}

bool Exposure::holds_each_run(std::int64_t offset, std::int64_t count,
                              const datatype::Datatype &type) {
  return is_covered(offset, count, type, [&](std::int64_t byte) {
    transport::assume_engine_lock();
    return describe_region_at(byte).range;
  });
}

bool Exposure::holds_both_ends(Range range) {
  return range.is_empty() || (region_holding({range.first, range.first + 1}) != nullptr &&
                              region_holding({range.end - 1, range.end}) != nullptr);
}

RegionAnswer Exposure::describe_region_at(std::int64_t offset) {
  const Region *region = offset == INT64_MAX ? nullptr : region_holding({offset, offset + 1});
  if (region == nullptr) return {};
  return {region->range(), region->record_offset(), region->serial()};
}

RouteReport Exposure::report() {
  if (regions_.empty()) return {Region::Mapped::none, "no memory is attached"};
  const Region *worst = &region_of(*regions_.begin());
  std::size_t mapped = 0;
  for (auto &entry : regions_) {
    const Region &region = region_of(entry);
    if (region.mapped() < worst->mapped()) worst = &region;
    mapped += region.mapped() != Region::Mapped::none ? 1 : 0;
  }
  if (mapped == 0 || mapped == regions_.size()) return {worst->mapped(), worst->reason()};
  return {Region::Mapped::part, text(mapped, " of ", regions_.size(),
                                     " regions are mapped; for another, ", worst->reason())};
}

}  // namespace transom::rma
