#pragma once

#include "rma/exposure.hpp"
#include "rma/routes/outstanding.hpp"

namespace transom::rma {

/// What an origin knows of its targets' memory. In a dynamic window it asks once about each region.
class Bounds {
 public:
  Bounds(const Members &members, Exposure &own, Outstanding &outstanding)
      : members_(members), own_(own), outstanding_(outstanding) {}

  /// Whether the bytes lie in a window of fixed size.
  bool surely_holds(const Target &target, Range touched) const {
    return Range{0, members_.shapes[target.rank].size}.contains(touched);
  }
  /// Fails if the target buffer is not all in the window.
  void check(Target &target, const Transfer &transfer, const Place &place) WITHOUT_ENGINE_LOCK {
    if (!surely_holds(target, place.touched)) check_regions(target, transfer, place);
  }
  Directory &directory_of(Target &target) NEEDS_ENGINE_LOCK;

 private:
  void check_regions(Target &target, const Transfer &transfer,
                     const Place &place) WITHOUT_ENGINE_LOCK;
  Range find_region(Target &target, std::int64_t offset, bool trusts_directory) WITHOUT_ENGINE_LOCK;

  const Members &members_;
  Exposure &own_;
  Outstanding &outstanding_;
};

}  // namespace transom::rma
