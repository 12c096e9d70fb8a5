#include "memory/limits.hpp"

#include <sys/resource.h>

#include <fstream>

#include "base/mapping.hpp"

namespace transom::memory {
namespace {

std::uint64_t first_number_in(const char *path, std::uint64_t otherwise) {
  std::uint64_t number = 0;
  return std::ifstream(path) >> number ? number : otherwise;
}

std::uint64_t soft_limit(int resource) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

}  // namespace

std::uint64_t most_mappings() {
  static const std::uint64_t count = first_number_in("/proc/sys/vm/max_map_count", 65'530);
  return count;
}

bool can_spare_addresses(std::uint64_t bytes) {
  const std::uint64_t limit = soft_limit(RLIMIT_AS);
  return limit == RLIM_INFINITY ||
         first_number_in("/proc/self/statm", 0) * page_size() + bytes <= limit / 4 * 3;
}

bool is_overcommit_strict() {
  static const bool is_strict = first_number_in("/proc/sys/vm/overcommit_memory", 0) == 2;
  return is_strict;
}

std::uint64_t largest_file() { return soft_limit(RLIMIT_FSIZE); }

}  // namespace transom::memory
