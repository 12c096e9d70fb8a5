#include "c/environment/hardware.hpp"

#include <sched.h>

#include <fstream>

#include "api/environment.hpp"
#include "c/info/info_object.hpp"

namespace transom::shim {
namespace {

/// A part is numbered after its first processor.
std::optional<int> part_of(int processor, const char *siblings_file) {
  if (*siblings_file == '\0') return processor;
  std::ifstream input(text("/sys/devices/system/cpu/cpu", processor, "/topology/", siblings_file));
  int first = 0;
  return input >> first ? std::optional(first) : std::nullopt;
}

}  // namespace

std::optional<int> confining_part(const HardwareLevel &level) {
  if (level.siblings_file == nullptr) return 0;
  cpu_set_t processors{};
  if (sched_getaffinity(0, sizeof processors, &processors) != 0) return std::nullopt;
  std::optional<int> only;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &processors)) continue;
    const std::optional<int> part = part_of(processor, level.siblings_file);
    if (!part || (only && only != part)) return std::nullopt;
    only = part;
  }
  return only;
}

void get_hw_resource_info(MPI_Info *hw_info) {
  InfoObject info;
  for (const HardwareLevel &level : hardware_levels) {
    info.set(level.name, confining_part(level) ? "true" : "false");
  }
  *hw_info = publish_info(std::move(info));
}

}  // namespace transom::shim
