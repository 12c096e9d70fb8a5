#pragma once

#include <cstdint>
#include <vector>

#include "base/waiting.hpp"
#include "memory/export.hpp"
#include "rma/control.hpp"
#include "rma/hot_parts.hpp"

namespace transom::rma {

/// A piece of this rank's memory in a window, and the choice of when to adopt it. Once messages can
/// arrive for it, everything here needs the engine lock.
class Region {
 public:
  enum class Mapped { none, part, all };

  /// `base` is the address of the window's byte 0. At its end nobody may be using it any more, and
  /// memory::return_unused_pages() should follow.
  Region(std::uint64_t base, Range range, RegionRecord &record, std::uint64_t record_offset,
         bool may_adopt);

  /// Whether the user has asked for adoption as soon as memory is exposed.
  static bool is_adopted_at_once();

  Range range() const { return range_; }
  std::uint64_t record_offset() const { return record_offset_; }
  std::uint64_t serial() const { return serial_; }
  Mapped mapped() const;
  const char *reason() const { return export_.revocation() ? export_.revocation() : reason_; }
  /// Where it lay in the host's file at the start if Transom made the memory, or else zero.
  std::uint64_t permanent_offset() const { return permanent_offset_; }

  /// Counts a transfer that a mapping would have spared, and adopts pages once that pays.
  void note_message(Range touched, std::int64_t bytes, bool starts_burst);
  /// Adopts all of it if that is allowed, whatever it costs. Registered pages cannot be adopted.
  void adopt_now();

 private:
  Range chunks_under(Range touched) const;
  void plan_adoption();
  void begin_plan(std::span<const Range> parts);
  bool take_step();
  void refuse(const char *reason);

  std::uint64_t base_;
  Range range_;
  std::uint64_t record_offset_;
  std::uint64_t serial_;
  memory::Export export_;
  std::uint64_t permanent_offset_ = 0;
  bool may_adopt_ = false;
  const char *reason_ = "";

  /// What messages have touched.
  HotParts wanted_;
  /// What origins may map, unless the export has been revoked.
  HotParts offered_;
  /// Nanoseconds that messages have cost since the last attempt.
  std::int64_t debt_ = 0;
  int refusals_ = 0;

  /// The parts that are being adopted, and the first byte that has not been.
  HotParts plan_;
  std::int64_t next_byte_ = 0;
  Clock::time_point next_step_at_;
};

}  // namespace transom::rma
