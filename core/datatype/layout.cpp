#include "datatype/layout.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "datatype/release.hpp"

namespace transom::datatype {
namespace {

// Among unlike parts, a leaf of so few blocks is dissolved into its parent.
constexpr std::int64_t most_blocks_dissolved = 16;
// Blocks of one length move without a branch each, which pays for this many times as many blocks.
constexpr std::int64_t most_splits_per_block = 3;

struct OwnedLayout : Layout {
  OwnedLayout() = default;
  OwnedLayout(const OwnedLayout &) = delete;
  OwnedLayout &operator=(const OwnedLayout &) = delete;
  ~OwnedLayout() {
    for (LayoutPtr &part : kept) release(std::move(part));
  }

  Numbers offset_storage;
  Numbers start_storage;
  PooledVector<const Layout *> child_storage;
  PooledVector<LayoutPtr> kept;
};

std::optional<std::int64_t> common_stride(const Numbers &offsets) {
  const std::int64_t stride = offsets.size() > 1 ? checked_difference(offsets[1], offsets[0]) : 0;
  for (std::size_t index = 2; index < offsets.size(); ++index) {
    if (checked_difference(offsets[index], offsets[index - 1]) != stride) return std::nullopt;
  }
  return stride;
}

template <class Range, class Same = std::equal_to<>>
bool all_alike(const Range &range, Same same = {}) {
  return std::all_of(range.begin(), range.end(),
                     [&](const auto &item) { return same(item, range.front()); });
}

bool share_layout(const Placed &one, const Placed &other) { return one.layout == other.layout; }

/// Lists parts of these sizes at these offsets, and moves the first to offset 0.
std::shared_ptr<OwnedLayout> listed(Numbers offsets, const Numbers &sizes) {
  auto layout = make_pooled<OwnedLayout>();
  const std::int64_t origin = offsets.front();
  for (std::int64_t &offset : offsets) offset = checked_difference(offset, origin);
  layout->count = std::ssize(offsets);
  layout->offset_storage = std::move(offsets);
  layout->steps.offsets = layout->offset_storage.data();
  layout->size = std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0}, checked_sum);
  if (all_alike(sizes)) {
    layout->length = sizes.front();
  } else {
    layout->start_storage.resize(sizes.size() + 1);
    std::partial_sum(sizes.begin(), sizes.end(), layout->start_storage.begin() + 1);
    layout->starts = layout->start_storage.data();
  }
  return layout;
}

/// Scattered elements of which a few happen to touch should stay a list of equal blocks.
void split_into_equal_blocks(Numbers &offsets, Numbers &lengths) {
  std::int64_t unit = 0;
  std::int64_t total = 0;
  for (const std::int64_t length : lengths) {
    if (length != unit) unit = std::gcd(unit, length);
    total = checked_sum(total, length);
  }
  const std::int64_t pieces = total / unit;
  if (pieces == std::ssize(lengths) || pieces > most_splits_per_block * std::ssize(lengths)) return;
  Numbers split;
  split.reserve(pieces);
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    for (std::int64_t at = 0; at < lengths[index]; at += unit) split.push_back(offsets[index] + at);
  }
  offsets = std::move(split);
  lengths.assign(pieces, unit);
}

LayoutPtr leaf_of(Numbers offsets, Numbers lengths) {
  if (!all_alike(lengths)) split_into_equal_blocks(offsets, lengths);
  if (all_alike(lengths)) return equal_blocks(std::move(offsets), lengths.front()).layout;
  auto leaf = listed(std::move(offsets), lengths);
  for (std::int64_t index = 0; index < leaf->count; ++index) {
    leaf->span = hull(leaf->span, shifted({0, lengths[index]}, leaf->steps[index]));
  }
  return leaf;
}

LayoutPtr parent_of(const PooledVector<Placed> &parts) {
  Numbers offsets;
  Numbers sizes;
  for (const Placed &part : parts) {
    offsets.push_back(part.origin);
    sizes.push_back(part.layout->size);
  }
  const bool has_one_child = all_alike(parts, share_layout);
  if (has_one_child) {
    if (const auto stride = common_stride(offsets)) {
      return repeat(std::ssize(parts), *stride, parts.front().layout);
    }
  }
  auto parent = listed(std::move(offsets), sizes);
  for (std::int64_t index = 0; index < parent->count; ++index) {
    const LayoutPtr &part = parts[index].layout;
    parent->span = hull(parent->span, shifted(part->span, parent->steps[index]));
    parent->depth = std::max(parent->depth, part->depth + 1);
    if (index == 0 || part != parent->kept.back()) parent->kept.push_back(part);
    if (!has_one_child) parent->child_storage.push_back(part.get());
  }
  if (has_one_child) {
    parent->child = parts.front().layout.get();
  } else {
    parent->children = parent->child_storage.data();
  }
  return parent;
}

}  // namespace

LayoutPtr run_of(std::int64_t bytes) {
  auto run = make_pooled<Layout>();
  run->length = run->size = run->span.end = bytes;
  return run;
}

LayoutPtr repeat(std::int64_t count, std::int64_t stride, const LayoutPtr &part) {
  if (checked_product(count, part->size) == 0) return run_of(0);
  if (count == 1) return part;
  Layout layout = borrowed_repeat(count, stride, *part);
  layout.span = swept(part->span, count, stride);
  if (layout.is_leaf()) return make_pooled<Layout>(layout);
  auto parent = make_pooled<OwnedLayout>();
  static_cast<Layout &>(*parent) = layout;
  parent->kept.push_back(part);
  return parent;
}

Placed equal_blocks(Numbers offsets, std::int64_t length) {
  const std::int64_t origin = offsets.front();
  const std::int64_t count = std::ssize(offsets);
  if (const auto stride = common_stride(offsets))
    return {origin, repeat(count, *stride, run_of(length))};
  auto leaf = make_pooled<OwnedLayout>();
  Span starts;
  for (std::int64_t &offset : offsets) {
    offset = checked_difference(offset, origin);
    starts = hull(starts, {offset, offset});
  }
  leaf->count = count;
  leaf->length = length;
  leaf->size = checked_product(count, length);
  leaf->span = {starts.first, checked_sum(starts.end, length)};
  leaf->offset_storage = std::move(offsets);
  leaf->steps.offsets = leaf->offset_storage.data();
  return {origin, std::move(leaf)};
}

void LayoutBuilder::add_block(std::int64_t offset, std::int64_t bytes) {
  if (bytes == 0) return;
  const std::int64_t end = checked_sum(offset, bytes);
  if (!offsets_.empty() && offsets_.back() + lengths_.back() == offset) {
    lengths_.back() = checked_difference(end, offsets_.back());
  } else {
    offsets_.push_back(offset);
    lengths_.push_back(bytes);
  }
}

void LayoutBuilder::add(std::int64_t offset, const LayoutPtr &part) {
  if (part->is_run()) return add_block(offset, part->size);
  close_leaf();
  parts_.push_back({offset, part});
}

void LayoutBuilder::close_leaf() {
  if (offsets_.empty()) return;
  const std::int64_t origin = offsets_.front();
  parts_.push_back({origin, leaf_of(std::exchange(offsets_, {}), std::exchange(lengths_, {}))});
}

Placed LayoutBuilder::finish() {
  close_leaf();
  if (parts_.empty()) return {0, run_of(0)};
  if (!all_alike(parts_, share_layout)) {
    for (Placed &part : std::exchange(parts_, {})) {
      const Layout &layout = *part.layout;
      if (layout.is_leaf() && layout.count <= most_blocks_dissolved) {
        for (std::int64_t index = 0; index < layout.count; ++index) {
          add_block(checked_sum(part.origin, layout.steps[index]), layout.size_of_part(index));
        }
      } else {
        add(part.origin, part.layout);
      }
    }
    close_leaf();
  }
  return {parts_.front().origin, parent_of(parts_)};
}

}  // namespace transom::datatype
