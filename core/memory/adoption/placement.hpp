#pragma once

#include <array>

#include "memory/pages.hpp"

namespace transom::memory {

/// The NUMA node of each page in at most one huge page's worth of memory. On a machine with one
/// node this does nothing.
class Placement {
 public:
  explicit Placement(Pages pages);
  /// Puts the pages of a copy on the same nodes.
  void apply_to(std::uint64_t first) const;

 private:
  static constexpr std::size_t most_pages = huge_page_bytes / 4096;

  std::size_t count_ = 0;
  std::array<int, most_pages> nodes_{};
};

/// Gives shared pages the policy that mbind gave to private ones.
void copy_memory_policy(std::uint64_t from, Pages to);

}  // namespace transom::memory
