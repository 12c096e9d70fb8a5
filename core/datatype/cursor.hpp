#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "datatype/buffer.hpp"
#include "datatype/places.hpp"

namespace transom::datatype {

/// A stretch of the packed stream that plain loops can move: rows that each hold the same blocks.
/// Block b of row r is at blocks[b] + rows[r].
struct Tile {
  Places blocks;
  std::int64_t count = 1;
  /// As in a Layout, but `starts` need not begin at 0.
  std::int64_t length = 0;
  const std::int64_t *starts = nullptr;
  std::int64_t row_count = 1;
  Steps rows{};

  std::int64_t size_of_block(std::int64_t index) const {
    return starts != nullptr ? starts[index + 1] - starts[index] : length;
  }
  std::int64_t row_bytes() const { return starts ? starts[count] - starts[0] : count * length; }
  std::int64_t bytes() const { return row_count * row_bytes(); }

  /// The same blocks, side by side from `address`.
  Tile packed_at(std::byte *address) const {
    const Places places = starts != nullptr ? Places{address - starts[0], {0, starts}}
                                            : Places{address, {length, nullptr}};
    return {places, count, length, starts, row_count, {row_bytes(), nullptr}};
  }
};

/// A position in a buffer's packed stream. It keeps a stack of its own, so nesting has no limit.
class Cursor {
 public:
  /// The offset lies inside the stream.
  Cursor(const Buffer &buffer, std::int64_t offset) {
    const Placed &data = buffer.type->map().data;
    const Layout *root = data.layout.get();
    if (buffer.count > 1) {
      root =
          new (&all_instances_) Layout(borrowed_repeat(buffer.count, buffer.type->extent(), *root));
    }
    if (root->depth > std::ssize(shallow_stack_)) [[unlikely]] {
      deep_stack_ = std::make_unique<Frame[]>(root->depth);
      top_ = bottom_ = deep_stack_.get();
    }
    *top_ = {root, 0, buffer.address + data.origin};
    if (offset > 0) seek(offset);
  }
  Cursor(const Cursor &) = delete;
  Cursor &operator=(const Cursor &) = delete;

  /// The largest tile here of at most `limit` bytes. The limit is positive, and within the stream.
  Tile peek(std::int64_t limit) {
    for (; !top_->layout->is_leaf(); descend()) {
      const Layout *row = top_->layout->child;
      const std::int64_t left = top_->layout->count - top_->index;
      if (row != nullptr && is_short_row(*row) && left > 1 && row->size <= limit / 2) {
        const Places rows = remaining_parts();
        return {{rows.base, row->steps},         row->count, row->length, row->starts,
                fitting(left, row->size, limit), rows.steps};
      }
    }
    const Layout &leaf = *top_->layout;
    const std::int64_t index = top_->index;
    const std::int64_t rest = leaf.size_of_part(index) - within_;
    if (within_ > 0 || rest >= limit) {
      return {{top_->base + leaf.steps[index] + within_, {}}, 1, std::min(rest, limit)};
    }
    const std::int64_t left = leaf.count - index;
    if (leaf.starts == nullptr) return {remaining_parts(), fitting(left, rest, limit), rest};
    const std::int64_t *starts = leaf.starts + index;
    const bool fits = starts[left] - starts[0] <= limit;
    return {remaining_parts(), fits ? left : part_at(starts, left, starts[0] + limit), 0, starts};
  }

  /// Passes the tile that peek() gave. It may have been cut to fewer rows or, if it is a single row
  /// to begin with, to fewer blocks.
  void advance(const Tile &tile) {
    if (!top_->layout->is_leaf()) {
      top_->index += tile.row_count;
    } else if (tile.count > 1) {
      top_->index += tile.count;
    } else {
      within_ += tile.size_of_block(0);
      if (within_ < top_->layout->size_of_part(top_->index)) return;
      within_ = 0;
      ++top_->index;
    }
    while (top_->index == top_->layout->count && top_ != bottom_) ++(--top_)->index;
  }

 private:
  struct Frame {
    const Layout *layout;
    std::int64_t index;
    std::byte *base;
  };

  /// Too little work to be worth a step of the cursor each.
  static bool is_short_row(const Layout &row) {
    return row.is_leaf() && row.count <= 32 && row.size <= 1024;
  }

  static std::int64_t fitting(std::int64_t count, std::int64_t size, std::int64_t limit) {
    return count * size <= limit ? count : limit / size;
  }

  static std::int64_t part_at(const std::int64_t *starts, std::int64_t count, std::int64_t offset) {
    return std::upper_bound(starts, starts + count, offset) - starts - 1;
  }

  Places remaining_parts() const {
    return Places{top_->base, top_->layout->steps}.from(top_->index);
  }

  void descend() {
    const Frame &parent = *top_++;
    *top_ = {&parent.layout->part(parent.index), 0,
             parent.base + parent.layout->steps[parent.index]};
  }

  void seek(std::int64_t offset) {
    for (; offset > 0; descend()) {
      const Layout &layout = *top_->layout;
      if (layout.starts != nullptr) {
        top_->index = part_at(layout.starts, layout.count, offset);
        offset -= layout.starts[top_->index];
      } else {
        top_->index = offset / layout.length;
        offset %= layout.length;
      }
      if (offset == 0 || layout.is_leaf()) break;
    }
    within_ = offset;
  }

  // A union, to spare the commonest transfers its initialisation.
  union {
    Layout all_instances_;
  };
  Frame shallow_stack_[8];
  std::unique_ptr<Frame[]> deep_stack_;
  Frame *bottom_ = shallow_stack_;
  Frame *top_ = shallow_stack_;
  /// How much of the current block is behind us.
  std::int64_t within_ = 0;
};

}  // namespace transom::datatype
