#pragma once

#include <array>
#include <optional>

namespace transom::shim {

/// A kind of part of a host.
struct HardwareLevel {
  /// As MPI_Get_hw_resource_info gives it.
  const char *name;
  /// In each processor's topology folder, the file that lists the processors of its part. Null for
  /// the host itself, and empty for a single processor.
  const char *siblings_file;
};

/// From the largest part to the smallest.
inline constexpr std::array<HardwareLevel, 4> hardware_levels{{
    {"hwloc://Machine", nullptr},
    {"hwloc://Package", "core_siblings_list"},
    {"hwloc://Core", "thread_siblings_list"},
    {"hwloc://PU", ""},
}};

/// A number for the one part of this kind that the process is confined to, if it is.
std::optional<int> confining_part(const HardwareLevel &level);

}  // namespace transom::shim
