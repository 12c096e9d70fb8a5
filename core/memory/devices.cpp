#include "memory/devices.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "memory/system/procfs.hpp"
#include "memory/system/raw_call.hpp"

namespace transom::memory {
namespace {

constexpr std::string_view adapter_prefix = "/dev/infiniband/uverbs";
constexpr std::array pinning_prefixes{"/dev/infiniband/uverbs",
                                      "/dev/nvidia",
                                      "/dev/kfd",
                                      "/dev/dri",
                                      "/dev/dxg",
                                      "/dev/accel",
                                      "/dev/hfi",
                                      "/dev/cxi",
                                      "/dev/xpmem",
                                      "/dev/vfio",
                                      "/dev/knem",
                                      "/dev/iommu",
                                      "/dev/dsa/",
                                      "anon_inode:[io_uring]"};

std::atomic<int> programs_adapters{0};
std::atomic<int> own_adapters{0};

struct OpenDevices {
  bool is_known;
  int adapters;
  int others;
};

OpenDevices count_open_devices() {
  const ProcFile descriptors("/proc/self/fd");
  OpenDevices devices{};
  devices.is_known = descriptors.all_entries([&](int, const char *name) {
    std::array<char, 32> start{};
    raw_call(SYS_readlinkat, descriptors.descriptor(), name, start.data(), start.size());
    const std::string_view path(start.data(), start.size());
    if (std::any_of(pinning_prefixes.begin(), pinning_prefixes.end(),
                    [&](const char *prefix) { return path.starts_with(prefix); })) {
      ++(path.starts_with(adapter_prefix) ? devices.adapters : devices.others);
    }
    return true;
  });
  return devices;
}

bool has_no_pinned_pages() {
  return ProcFile("/proc/self/status").all_lines([](std::string_view line) {
    if (!line.starts_with("VmPin:")) return true;
    line.remove_prefix(6);
    return take_number(line, 10) == 0;
  });
}

bool has_no_aio_context() {
  // The count for the whole system usually spares reading the long list.
  return ProcFile("/proc/sys/fs/aio-nr").all_lines([](auto line) { return line == "0"; }) ||
         ProcFile("/proc/self/maps").all_lines([](std::string_view line) {
           return line.find("/[aio]") == std::string_view::npos;
         });
}

}  // namespace

void note_programs_devices() { programs_adapters = count_open_devices().adapters - own_adapters; }

void note_own_devices() { own_adapters = count_open_devices().adapters - programs_adapters; }

const char *suspect_pins() {
  const OpenDevices devices = count_open_devices();
  if (!devices.is_known) return "/proc/self/fd cannot be read";
  if (devices.others != 0 || devices.adapters > own_adapters || !has_no_aio_context()) {
    return "a device or asynchronous I/O may hold the pages";
  }
  return own_adapters != 0 || has_no_pinned_pages() ? nullptr : "the process has pinned pages";
}

}  // namespace transom::memory
