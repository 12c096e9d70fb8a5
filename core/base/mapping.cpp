#include "base/mapping.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/error.hpp"

namespace transom {
namespace {

void *map(void *address, std::uint64_t size, int flags, int file, std::uint64_t offset,
          int protection = PROT_READ | PROT_WRITE) {
  void *data = mmap(address, size, protection, flags, file, static_cast<off_t>(offset));
  if (data == MAP_FAILED) fail_system(text("map ", size, " bytes"));
  return data;
}

}  // namespace

Mapping Mapping::anonymous(std::uint64_t size, std::uint64_t alignment) {
  return aligned(size, alignment, PROT_READ | PROT_WRITE);
}

Mapping Mapping::reserved(std::uint64_t size, std::uint64_t alignment) {
  return aligned(size, alignment, PROT_NONE);
}

Mapping Mapping::aligned(std::uint64_t size, std::uint64_t alignment, int protection) {
  size = round_up(size, page_size());
  alignment = std::max(alignment, page_size());
  const std::uint64_t slack = alignment - page_size();
  void *start = map(nullptr, size + slack, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0, protection);
  const std::uint64_t lead = round_up(address_of(start), alignment) - address_of(start);
  const Mapping before(start, lead);
  const Mapping after(before.data_ + lead + size, slack - lead);
  return {before.data_ + lead, size};
}

Mapping Mapping::of_file(int file, std::uint64_t offset, std::uint64_t size) {
  return {map(nullptr, size, MAP_SHARED, file, offset), size};
}

void Mapping::share(int file, std::uint64_t offset) {
  map(data_, size_, MAP_SHARED | MAP_FIXED, file, offset);
}

}  // namespace transom
