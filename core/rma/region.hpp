#pragma once

#include <cstdint>
#include <vector>

#include "rma/control.hpp"

namespace transom::rma {

/// A piece of this rank's memory in a window, and the choice of its route. Everything here needs
/// the engine lock.
class Region {
 public:
  enum class Route { messaged, partly_mapped, mapped };

  /// `base` is the address of the window's byte 0.
  Region(std::uint64_t base, Range range, RegionRecord &record, std::uint64_t record_offset,
         bool may_adopt);
  /// Nobody may be using it any more.
  ~Region();
  Region(const Region &) = delete;
  Region &operator=(const Region &) = delete;

  Range range() const { return range_; }
  RegionRecord &record() const { return record_; }
  std::uint64_t record_offset() const { return record_offset_; }
  std::uint64_t serial() const { return serial_; }
  Route route() const;
  const char *reason() const { return reason_; }
  /// Where it lies in the host's file if it was shared from the start, or else zero.
  std::uint64_t permanent_offset() const { return permanent_offset_; }

  /// Counts a transfer that a mapping would have spared, and adopts the pages once that pays.
  void note_message(Range touched, std::int64_t bytes, bool starts_burst);
  void try_adoption();

  /// Sends new operations back to the messaged route. Those under way are not waited for.
  void withdraw();
  /// Makes adopted pages private again.
  void give_back(const char *reason);

 private:
  void publish(Range mappable, std::uint64_t file_offset);
  std::int64_t price_of_adoption() const;

  std::uint64_t base_;
  Range range_;
  RegionRecord &record_;
  std::uint64_t record_offset_;
  std::uint64_t serial_;
  std::uint64_t permanent_offset_ = 0;
  bool may_adopt_;
  const char *reason_ = "";

  Range adopted_;
  /// From the first to the last chunk that messages have touched.
  Range wanted_;
  /// Nanoseconds that messages have cost since the last attempt.
  std::int64_t debt_ = 0;
  int refusals_ = 0;
};

/// Adopts, on one of the program's threads, what the progress thread could not.
void start_deferred_adoption();

/// Needs the engine lock.
std::vector<Region *> adopted_regions();

}  // namespace transom::rma
