#include "memory/shared_file.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/error.hpp"
#include "memory/limits.hpp"
#include "memory/pages.hpp"
#include "memory/read_section.hpp"

namespace transom::memory {
namespace {

constexpr std::uint64_t view_granule = 4 << 20;
constexpr std::size_t fewest_views_before_trimming = 64;

}  // namespace

SharedFile::SharedFile(FileDescriptor file)
    : file_(std::move(file)), header_(Mapping::of_file(file_.get(), 0, sizeof(FileHeader))) {
  list_readers(header());
}

SharedFile::~SharedFile() { unlist_readers(header()); }

void SharedFile::trim() {
  std::erase_if(views_, [](const auto &entry) { return entry.second.use_count() == 1; });
  trim_at_ = std::max(fewest_views_before_trimming, 2 * views_.size());
}

std::shared_ptr<std::byte> SharedFile::find_or_map(std::uint64_t offset, std::uint64_t size,
                                                   bool is_optional) {
  const std::uint64_t first = round_down(offset, view_granule);
  const std::uint64_t length =
      round_up(offset + std::max<std::uint64_t>(size, 1), view_granule) - first;
  const std::lock_guard guard(mutex_);
  auto found = views_.find(first);
  if (found == views_.end() || found->second->size() < length) {
    // A large idle view holds address space that the new one may need.
    if (views_.size() >= trim_at_ || length > 4 * view_granule) trim();
    if (is_optional && (views_.size() >= most_mappings() / 4 || !can_spare_addresses(length))) {
      return nullptr;
    }
    // Aligned, so that the file's huge pages are mapped whole.
    auto mapping = std::make_shared<Mapping>(Mapping::reserved(length, huge_page_bytes));
    mapping->share(descriptor(), first);
    madvise(mapping->data(), length, MADV_DONTDUMP);
    found = views_.insert_or_assign(first, std::move(mapping)).first;
  }
  return {found->second, found->second->data() + (offset - first)};
}

std::shared_ptr<std::byte> SharedFile::view(std::uint64_t offset, std::uint64_t size) {
  return find_or_map(offset, size, false);
}

std::shared_ptr<std::byte> SharedFile::try_view(std::uint64_t offset, std::uint64_t size) {
  std::shared_ptr<std::byte> pages;
  std::optional<Error> ignored;
  attempt(ignored, [&] { pages = find_or_map(offset, size, true); });
  return pages;
}

}  // namespace transom::memory
