#include "rma/directory.hpp"

#include "base/mapping.hpp"
#include "base/membarrier.hpp"
#include "memory/read_section.hpp"
#include "transport/engine.hpp"

namespace transom::rma {
namespace {

constexpr std::size_t spans_freed_together = 64;
/// Nothing tells an origin of a detach on another host, so it starts afresh after this many.
constexpr std::size_t most_remote_entries = 1 << 18;

}  // namespace

const MappedSpan no_span{.range = {INT64_MAX, 0}};

const MappedSpan *Directory::Entry::span_of(Range touched) const {
  for (const auto &span : spans) {
    if (span->range.contains(touched)) return span.get();
  }
  return nullptr;
}

void Directory::retire(Entry &entry) {
  for (auto &span : std::exchange(entry.spans, {})) {
    if (current_.load(std::memory_order_relaxed) == span.get()) current_ = &no_span;
    retired_.push_back(std::move(span));
  }
  if (retired_.size() >= spans_freed_together && membarrier::is_available()) {
    memory::wait_for_sections();
    retired_.clear();
  }
}

Directory::Entries::iterator Directory::forget(Entries::iterator position) {
  retire(position->second);
  return entries_.erase(position);
}

/// Returns false if the region has been detached.
bool Directory::refresh(Entry &entry) {
  RegionRecord *record = entry.record;
  if (record == nullptr || record->version().load() == entry.version) return true;
  auto [version, mappable] = record->read();
  if (entry.serial != 0 && record->serial() != entry.serial) return false;
  retire(entry);
  entry.version = version;
  if (own_base_) mappable = {.count = entry.range.is_empty() ? 0U : 1U, .ranges = {entry.range}};
  for (const Range part : mappable.parts()) {
    MappedSpan span{part, own_base_.value_or(0), &record->version(), version,
                    {},   entry.record_view};
    if (!own_base_) {
      span.pages =
          transport::file_of(peer_).try_view(mappable.file_origin + part.first, part.size());
      if (!span.pages) continue;
      span.base = address_of(span.pages.get()) - part.first;
    }
    entry.spans.push_back(std::make_unique<MappedSpan>(std::move(span)));
  }
  return true;
}

void Directory::sweep() {
  const bool is_full = entries_.size() >= most_remote_entries;
  for (auto position = entries_.begin(); position != entries_.end();) {
    Entry &entry = position->second;
    const bool is_kept = entry.record != nullptr ? refresh(entry) : !is_full;
    position = is_kept ? std::next(position) : forget(position);
  }
  sweep_at_ = std::max(sweep_at_ / 2, 2 * entries_.size() + 1);
}

void Directory::learn(Entry entry) {
  if (entries_.size() >= sweep_at_) sweep();
  for (auto after = entries_.lower_bound(entry.range.end);
       after != entries_.begin() && std::prev(after)->second.range.end > entry.range.first;) {
    after = forget(std::prev(after));
  }
  const std::int64_t first = entry.range.first;
  entries_.insert_or_assign(first, std::move(entry));
}

void Directory::forget_region(std::int64_t offset) {
  const Entry *entry = find(offset);
  if (entry != nullptr && entry->serial != 0) forget(entries_.find(entry->range.first));
}

const Directory::Entry *Directory::find(std::int64_t offset) {
  auto position = entries_.upper_bound(offset);
  if (position == entries_.begin() || (--position)->second.range.end <= offset) return nullptr;
  if (refresh(position->second)) return &position->second;
  forget(position);
  return nullptr;
}

}  // namespace transom::rma
