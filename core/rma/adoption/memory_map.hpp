#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rma/adoption/pages.hpp"

namespace transom::rma::adoption {

/// One mapping of this process, as the kernel lists it.
struct Area {
  Pages pages;
  /// For mmap.
  int protection = 0;
  bool is_shared = false;
  bool is_host_file = false;
  bool has_file = false;
  std::uint64_t offset = 0;
  std::string name;
  /// Two letters and a space for each of the kernel's flags.
  std::string flags;

  bool has_flag(std::string_view flag) const { return flags.find(flag) != std::string::npos; }
};

/// Empty if /proc cannot be read. The flags cost a walk of all page tables. It needs the
/// engine lock.
std::vector<Area> read_memory_map(bool with_flags);

/// A number from /proc/self/status, or zero if the field is absent.
std::int64_t read_status(std::string_view field);

}  // namespace transom::rma::adoption
