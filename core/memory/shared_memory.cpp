#include "memory/shared_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <map>
#include <mutex>

#include "base/error.hpp"
#include "memory/host_file.hpp"
#include "memory/limits.hpp"
#include "memory/system/raw_call.hpp"

namespace transom::memory {
namespace {

struct Extent {
  std::uint64_t size;
  std::uint64_t offset;
};

std::mutex extents_mutex;

std::map<std::uint64_t, Extent> &extents_by_address() {
  static auto *extents = new std::map<std::uint64_t, Extent>;
  return *extents;
}

}  // namespace

SharedMemory::SharedMemory(Mapping pages, std::uint64_t offset, bool is_owner)
    : pages_(std::move(pages)), offset_(offset), is_owner_(is_owner) {}

/// Apart from the constructor, so that the destructor gives the place back if this fails.
void SharedMemory::map(const SharedFile &file) {
  pages_.share(file.descriptor(), offset_);
  if (&file != &host_file::own()) return;
  const std::lock_guard guard(extents_mutex);
  extents_by_address()[address_of(data())] = {size(), offset_};
}

void SharedMemory::map_afresh() {
  pages_.share(host_file::own().descriptor(), offset_);
  madvise(data(), size(), advice_populate_read);
}

SharedMemory &SharedMemory::operator=(SharedMemory &&other) noexcept {
  std::swap(pages_, other.pages_);
  std::swap(offset_, other.offset_);
  std::swap(is_owner_, other.is_owner_);
  return *this;
}

void SharedMemory::unmap() {
  if (!host_file::is_open()) return;
  // While the pages are mapped, no other thread can be given their address, and so their place.
  if (is_owner_) host_file::release(offset_, size());
  const std::lock_guard guard(extents_mutex);
  extents_by_address().erase(address_of(data()));
}

SharedMemory SharedMemory::allocate(std::uint64_t size, std::uint64_t alignment) {
  // Private pages come first, because the kernel checks their size against what the host has.
  Mapping pages = Mapping::anonymous(size, alignment);
  const auto offset = host_file::reserve(address_of(pages.data()), pages.size());
  SharedMemory memory(std::move(pages), offset, true);
  memory.map(host_file::own());
  if (is_overcommit_strict() &&
      TEMP_FAILURE_RETRY(fallocate(host_file::own().descriptor(), 0, static_cast<off_t>(offset),
                                   static_cast<off_t>(memory.size()))) != 0) {
    fail_system(text("reserve ", size, " bytes"));
  }
  return memory;
}

SharedMemory SharedMemory::alias(const SharedFile &file, std::uint64_t offset, std::uint64_t size,
                                 std::uint64_t alignment) {
  SharedMemory memory(Mapping::anonymous(size, alignment), offset, false);
  memory.map(file);
  return memory;
}

std::optional<std::uint64_t> SharedMemory::offset_of(const void *address, std::uint64_t size) {
  const std::lock_guard guard(extents_mutex);
  auto found = extents_by_address().upper_bound(address_of(address));
  if (found == extents_by_address().begin()) return {};
  const auto &[start, extent] = *--found;
  const std::uint64_t lead = address_of(address) - start;
  if (lead > extent.size || size > extent.size - lead) return {};
  return extent.offset + lead;
}

}  // namespace transom::memory
