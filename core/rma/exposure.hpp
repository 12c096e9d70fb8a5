#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/mapping.hpp"
#include "base/pool.hpp"
#include "datatype/datatype.hpp"
#include "memory/block_pool.hpp"
#include "rma/region.hpp"
#include "rma/routes/wire.hpp"

namespace transom::rma {

struct RouteReport {
  Region::Mapped mapped;
  std::string reason;
};

/// All of this rank's memory in one window.
class Exposure {
 public:
  /// The base is the address of byte 0, which is null in a dynamic window.
  Exposure(void *base, bool may_adopt) : base_(address_of(base)), may_adopt_(may_adopt) {}

  /// The one region of a window that is not dynamic.
  Region &expose(std::int64_t size, RegionRecord &record) NEEDS_ENGINE_LOCK;
  void attach(const void *address, std::int64_t size) NEEDS_ENGINE_LOCK;
  void detach(const void *address) NEEDS_ENGINE_LOCK;

  std::byte *address_at(std::int64_t offset) const { return pointer_to(base_ + offset); }
  Region *region_holding(Range range) NEEDS_ENGINE_LOCK;
  /// For a target buffer that no single region holds.
  bool holds_each_run(std::int64_t offset, std::int64_t count,
                      const datatype::Datatype &type) NEEDS_ENGINE_LOCK;
  bool holds_both_ends(Range range) NEEDS_ENGINE_LOCK;
  RegionAnswer describe_region_at(std::int64_t offset) NEEDS_ENGINE_LOCK;
  RouteReport report() NEEDS_ENGINE_LOCK;

 private:
  struct Slot {
    RegionRecord *record;
    std::uint64_t offset;
  };

  /// Many attachments are detached before any origin asks about them, so a Region is made on first
  /// use.
  struct Attachment {
    std::int64_t end;
    Slot slot;
    std::unique_ptr<Region> region{};
  };
  using Attachments = std::map<std::int64_t, Attachment, std::less<>,
                               PoolAllocator<std::pair<const std::int64_t, Attachment>>>;

  Slot take_slot();
  Region &region_of(Attachments::value_type &entry);

  std::uint64_t base_;
  bool may_adopt_;
  /// Origins keep pointers to records, so these blocks stay records while the window lives.
  std::vector<memory::SharedBlock> record_blocks_;
  std::vector<Slot> spare_slots_;
  Attachments regions_;
  /// Addresses attached with size 0, which may repeat and may lie within other regions.
  std::multiset<std::int64_t> empty_attachments_;
};

/// Takes the engine lock, and afterwards gives back the pages that were adopted.
struct EndExposure {
  void operator()(Exposure *exposure) const WITHOUT_ENGINE_LOCK;
};
using ExposurePtr = std::unique_ptr<Exposure, EndExposure>;

}  // namespace transom::rma
