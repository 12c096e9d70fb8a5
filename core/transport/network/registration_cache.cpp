#include "transport/network/registration_cache.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>

#include "base/counters.hpp"

namespace transom::transport {
namespace {

constexpr std::size_t most_entries = 1024;

std::atomic<std::uint64_t> pinned_bytes{0};

memory::Pages pages_under(std::span<std::byte> memory) {
  return memory::Pages::under(address_of(memory.data()), memory.size());
}

}  // namespace

std::uint64_t most_pinned_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return limit.rlim_cur / 2;
}

PinnedPages::~PinnedPages() {
  if (device_) device_->deregister(handle_);
  pinned_bytes -= counted_bytes_;
}

bool RegistrationCache::register_pages(PinnedPages &pages) {
  const std::span memory(pointer_to(pages.pages_.first), pages.pages_.size());
  if (!device_->register_memory(memory, pages.handle_, pages.key_)) return false;
  pages.device_ = device_;
  return true;
}

bool RegistrationCache::evict_one() {
  const auto oldest = std::ranges::min_element(
      entries_, {}, [](const auto &entry) { return entry.second->last_use_; });
  if (oldest == entries_.end()) return false;
  entries_.erase(oldest);
  return true;
}

bool RegistrationCache::pin_within_limit(PinnedPages &pages) {
  const std::uint64_t bytes = pages.pages_.size();
  const std::uint64_t most = most_pinned_bytes();
  if (bytes > most) return false;
  while (pinned_bytes + bytes > most) {
    if (!evict_one()) return false;
  }
  if (!register_pages(pages)) return false;
  pinned_bytes += pages.counted_bytes_ = bytes;
  counters::registrations.add();
  return true;
}

/// The entry is pinned already, and stays so while the result lives.
std::shared_ptr<PinnedPages> RegistrationCache::lease(const std::shared_ptr<PinnedPages> &entry) {
  entry->last_use_ = ++uses_;
  return {entry.get(), [entry](PinnedPages *pages) { pages->watch_->unpin(); }};
}

std::shared_ptr<PinnedPages> RegistrationCache::find_or_register(std::span<std::byte> memory) {
  const memory::Pages wanted = pages_under(memory);
  drop_stale();
  if (auto found = entries_.upper_bound(wanted.first); found != entries_.begin()) {
    PinnedPages &entry = *(--found)->second;
    if (wanted.end <= entry.pages_.end) {
      if (entry.watch_->is_intact() && entry.watch_->try_pin()) return lease(found->second);
      entries_.erase(found);
    }
  }

  const auto entry = std::make_shared<PinnedPages>(wanted);
  if (!entry->watch_.emplace(wanted).try_pin()) return nullptr;
  std::shared_ptr<PinnedPages> leased = lease(entry);
  if (!pin_within_limit(*entry)) return nullptr;
  if (!entry->watch_->is_intact()) return leased;
  auto within = entries_.lower_bound(wanted.first);
  while (within != entries_.end() && within->second->pages_.end <= wanted.end)
    within = entries_.erase(within);
  if (entries_.size() >= most_entries) evict_one();
  entries_.insert_or_assign(wanted.first, entry);
  return leased;
}

std::shared_ptr<PinnedPages> RegistrationCache::register_lasting(std::span<std::byte> memory) {
  auto pages = std::make_shared<PinnedPages>(pages_under(memory));
  pages->pin_.emplace(pages->pages_);
  return pin_within_limit(*pages) ? pages : nullptr;
}

void RegistrationCache::drop_stale() {
  const std::uint64_t invalidations = memory::Watch::count_invalidations();
  if (std::exchange(invalidations_seen_, invalidations) == invalidations) return;
  std::erase_if(entries_, [](const auto &entry) { return !entry.second->watch_->is_intact(); });
}

}  // namespace transom::transport
