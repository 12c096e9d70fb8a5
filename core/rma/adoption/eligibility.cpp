#include "rma/adoption/eligibility.hpp"

#include <link.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>

#include "base/mapping.hpp"
#include "rma/access_section.hpp"

namespace transom::rma::adoption {
namespace {

/// Half of the default vm.max_map_count.
constexpr std::size_t most_areas = 32'000;

/// Mappings of drivers that write to pages by their physical address, and so would miss a swap.
constexpr std::array pinning_drivers{"/dev/infiniband", "/dev/nvidia", "/dev/kfd",   "/dev/dri",
                                     "/dev/hfi",        "/dev/cxi",    "/dev/xpmem", "/dev/vfio",
                                     "[aio]",           "[io_uring]"};

/// Kernel flags that adoption keeps, or that the program cannot observe.
constexpr std::string_view harmless_flags = "rd wr mr mw me ac nr sd gd hg nh mg sr rr dw";

bool is_static_data(const Area &area) {
  const auto holds = [](dl_phdr_info *object, std::size_t, void *address) -> int {
    return std::any_of(
        object->dlpi_phdr, object->dlpi_phdr + object->dlpi_phnum, [&](const ElfW(Phdr) & segment) {
          const std::uint64_t first = object->dlpi_addr + segment.p_vaddr;
          return segment.p_type == PT_LOAD &&
                 Pages{round_down(first, page_size()), first + segment.p_memsz}.contains(
                     address_of(address));
        });
  };
  return dl_iterate_phdr(holds, pointer_to(area.pages.first)) != 0;
}

}  // namespace

const char *objection_to_process(const std::vector<Area> &areas) {
  if (areas.empty()) return "/proc/self/smaps cannot be read";
  if (areas.size() > most_areas) return "the process is close to vm.max_map_count";
  if (!memory::can_wait_for_sections()) return "the membarrier system call is denied";
  for (const Area &area : areas) {
    const auto mentions = [&](const char *name) {
      return area.name.find(name) != std::string::npos;
    };
    if (mentions("vgpreload")) return "the program runs under valgrind";
    if (std::any_of(pinning_drivers.begin(), pinning_drivers.end(), mentions)) {
      return "a device or asynchronous I/O may hold the pages";
    }
  }
  return read_status("VmPin") != 0 ? "the process has pinned pages" : nullptr;
}

const char *objection_to_area(const Area &area) {
  if (area.has_flag("ht")) return "the memory is in hugetlb pages";
  if (area.is_shared) return "the memory is a shared mapping";
  if (area.has_file && !is_static_data(area)) return "the memory is a file mapping";
  if (area.protection != (PROT_READ | PROT_WRITE))
    return "the memory is not plain read-write memory";
  if (area.has_flag("lo")) return "the memory is locked";
  for (std::size_t at = 0; at + 2 <= area.flags.size(); at += 3) {
    if (harmless_flags.find(area.flags.substr(at, 2)) == std::string_view::npos) {
      return "madvise or userfaultfd has given the memory a property that adoption would lose";
    }
  }
  return nullptr;
}

}  // namespace transom::rma::adoption
