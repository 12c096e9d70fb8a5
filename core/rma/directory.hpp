#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/likely.hpp"
#include "rma/routes/wire.hpp"

namespace transom::rma {

/// A part of a target's window that is in our address space. It never changes, and is freed only
/// after every memory::ReadSection that could see it has ended.
struct MappedSpan {
  Range range;
  /// The address that the window's byte 0 would have.
  std::uint64_t base = 0;
  const std::atomic<std::uint64_t> *current_version = nullptr;
  std::uint64_t version = 0;
  std::shared_ptr<std::byte> pages{};
  std::shared_ptr<std::byte> record{};

  /// The range must not be empty.
  bool leads_to(Range touched) const {
    return LIKELY(range.first <= touched.first && touched.end <= range.end) &&
           LIKELY(current_version->load(std::memory_order_acquire) == version);
  }
};

/// Leads nowhere, and spares the fast path a test for null.
extern const MappedSpan no_span;

/// What an origin knows of one target's regions.
class Directory {
 public:
  struct Entry {
    Range range;
    /// Null for a target on another host.
    RegionRecord *record = nullptr;
    std::shared_ptr<std::byte> record_view{};
    std::uint64_t serial = 0;
    /// The version of the record that `span` reflects.
    std::uint64_t version = 0;
    /// One for each part that is mapped.
    std::vector<std::unique_ptr<const MappedSpan>> spans{};

    /// Null if messages must carry these bytes.
    const MappedSpan *span_of(Range touched) const;
  };

  /// `current` is the span that the target's fast path uses. For the origin itself, `own_base` is
  /// the address of its window.
  Directory(std::atomic<const MappedSpan *> &current, int peer,
            std::optional<std::uint64_t> own_base)
      : current_(current), peer_(peer), own_base_(own_base) {}

  /// Replaces whatever the range overlaps.
  void learn(Entry entry) NEEDS_ENGINE_LOCK;
  /// The region that holds a byte, unless it is unknown or is known to be detached.
  const Entry *find(std::int64_t offset) NEEDS_ENGINE_LOCK;
  /// Its owner has said that the region which holds this byte may be gone.
  void forget_region(std::int64_t offset) NEEDS_ENGINE_LOCK;

 private:
  using Entries = std::map<std::int64_t, Entry>;

  bool refresh(Entry &entry);
  Entries::iterator forget(Entries::iterator position);
  void retire(Entry &entry);
  void sweep();

  std::atomic<const MappedSpan *> &current_;
  int peer_;
  std::optional<std::uint64_t> own_base_;
  Entries entries_;
  std::size_t sweep_at_ = 64;
  std::vector<std::unique_ptr<const MappedSpan>> retired_;
};

}  // namespace transom::rma
