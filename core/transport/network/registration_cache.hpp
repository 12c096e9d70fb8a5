#pragma once

#include <map>
#include <memory>
#include <optional>

#include "memory/watch.hpp"
#include "transport/network/rdma_device.hpp"

namespace transom::transport {

/// Half of `ulimit -l`. UCX needs the rest for the buffers of messages, which have no fallback.
std::uint64_t most_pinned_bytes();

/// Whole pages that a device has registered.
class PinnedPages final : public rdma::Registration {
 public:
  explicit PinnedPages(memory::Pages pages) : pages_(pages) {}
  ~PinnedPages() override;

  const std::string &packed_key() const override { return key_; }
  bool is_stale() const override { return pin_ && pin_->have_pages_changed(); }
  void *handle() const { return handle_; }

 private:
  friend class RegistrationCache;

  memory::Pages pages_;
  /// A window's memory has the first, and an entry of the cache the second.
  std::optional<memory::Pin> pin_;
  std::optional<memory::Watch> watch_;
  /// Null until they are registered.
  std::shared_ptr<RdmaDevice> device_;
  void *handle_ = nullptr;
  std::string key_;
  std::uint64_t counted_bytes_ = 0;
  std::uint64_t last_use_ = 0;
};

/// Makes all registrations, and keeps those of transfers' buffers until their pages change. Each
/// function gives null if the memory cannot be registered. One thread at a time.
class RegistrationCache {
 public:
  explicit RegistrationCache(std::shared_ptr<RdmaDevice> device) : device_(std::move(device)) {}

  std::shared_ptr<PinnedPages> find_or_register(std::span<std::byte> memory);
  std::shared_ptr<PinnedPages> register_lasting(std::span<std::byte> memory);
  /// So that freed memory does not stay pinned.
  void drop_stale();

 private:
  bool register_pages(PinnedPages &pages);
  bool pin_within_limit(PinnedPages &pages);
  bool evict_one();
  std::shared_ptr<PinnedPages> lease(const std::shared_ptr<PinnedPages> &entry);

  std::shared_ptr<RdmaDevice> device_;
  /// By their start. None lies within another, so they are in the order of their ends too.
  std::map<std::uint64_t, std::shared_ptr<PinnedPages>> entries_;
  std::uint64_t uses_ = 0;
  std::uint64_t invalidations_seen_ = 0;
};

}  // namespace transom::transport
