#include "datatype/transfer.hpp"

#include <algorithm>
#include <bit>

#include "datatype/copy_kernels.hpp"
#include "datatype/cursor.hpp"
#include "datatype/kernels.hpp"

namespace transom::datatype {
namespace {

// Small enough to stay in the first cache, and a multiple of every element without padding.
constexpr std::int64_t bounce_bytes = 4096;
// A block of this length is worth a walk of the other layout by itself.
constexpr std::int64_t long_block = 256;

struct Copier {
  static void run(std::byte *to, const std::byte *from, std::int64_t bytes) {
    copy_run(to, from, bytes);
  }
  static void blocks(const Places &to, const Places &from, std::int64_t count, std::int64_t length,
                     const std::int64_t *starts) {
    if (starts != nullptr) return copy_ragged_blocks(to, from, count, starts);
    copy_blocks(to, from, count, length);
  }
};

/// For elements without padding, whose sizes are all powers of two.
struct Reducer {
  Reducer(Operation operation, const Datatype &basic)
      : dense(dense_kernel(basic.element(), operation)),
        blocks(block_kernel(basic.element(), operation)),
        shift(std::countr_zero(static_cast<std::uint64_t>(basic.size()))) {}

  void run(std::byte *to, const std::byte *from, std::int64_t bytes) const {
    dense(to, from, bytes >> shift);
  }

  DenseKernel dense;
  BlockKernel blocks;
  int shift;
};

/// Many short rows, such as an array of structs, go column by column: a column has one length.
template <class Mover>
void move_rows(const Mover &mover, const Tile &to, const Tile &from) {
  if (to.row_count < to.count || (to.starts == nullptr && to.count > 8)) {
    for (std::int64_t row = 0; row < to.row_count; ++row) {
      mover.blocks(to.blocks.shifted(to.rows[row]), from.blocks.shifted(from.rows[row]), to.count,
                   to.length, to.starts);
    }
    return;
  }
  for (std::int64_t first = 0; first < to.row_count; first += rows_per_pass) {
    for (std::int64_t column = 0; column < to.count; ++column) {
      mover.blocks(Places{to.blocks[column], to.rows}.from(first),
                   Places{from.blocks[column], from.rows}.from(first),
                   std::min(rows_per_pass, to.row_count - first), to.size_of_block(column),
                   nullptr);
    }
  }
}

/// The tiles have the same rows, blocks and lengths.
template <class Mover>
void move_tile(const Mover &mover, const Tile &to, const Tile &from) {
  if (to.row_count > 1) return move_rows(mover, to, from);
  mover.blocks(to.blocks, from.blocks, to.count, to.length, to.starts);
}

enum class Direction { pack, unpack };

/// Between the next bytes at a cursor and plain bytes.
template <Direction direction, class Mover>
void move_packed(const Mover &mover, Cursor &cursor, std::byte *packed, std::int64_t bytes) {
  while (bytes > 0) {
    const Tile tile = cursor.peek(bytes);
    if constexpr (direction == Direction::pack) {
      move_tile(mover, tile.packed_at(packed), tile);
    } else {
      move_tile(mover, tile, tile.packed_at(packed));
    }
    const std::int64_t moved = tile.bytes();
    packed += moved;
    bytes -= moved;
    cursor.advance(tile);
  }
}

template <Direction direction, class Mover>
[[gnu::noinline]] void walk_packed(const Mover &mover, const Buffer &buffer, std::int64_t offset,
                                   std::byte *packed, std::int64_t bytes) {
  Cursor cursor(buffer, offset);
  move_packed<direction>(mover, cursor, packed, bytes);
}

std::byte *start_of(const Buffer &buffer) {
  return buffer.address + buffer.type->map().data.origin;
}

/// As the data of a dense type is, or that of one slab of an array.
bool is_one_run(const Buffer &buffer) {
  const Datatype &type = *buffer.type;
  return type.is_dense() ||
         (type.map().data.layout->is_run() && (buffer.count == 1 || type.extent() == type.size()));
}

/// The same from an offset in a buffer. One run, or one whole list of blocks, needs no cursor.
template <Direction direction, class Mover>
void move_packed(const Mover &mover, const Buffer &buffer, std::int64_t offset,
                 const std::byte *plain, std::int64_t bytes) {
  constexpr bool packs = direction == Direction::pack;
  auto *packed = const_cast<std::byte *>(plain);
  std::byte *start = start_of(buffer);
  if (bytes == 0) return;
  if (is_one_run(buffer)) {
    mover.run(packs ? packed : start + offset, packs ? start + offset : packed, bytes);
    return;
  }
  const Layout &layout = *buffer.type->map().data.layout;
  if (offset == 0 && bytes == layout.size && layout.is_leaf()) {
    const Places apart{start, layout.steps};
    const Places together{packed, {layout.length, layout.starts}};
    return mover.blocks(packs ? together : apart, packs ? apart : together, layout.count,
                        layout.length, layout.starts);
  }
  walk_packed<direction>(mover, buffer, offset, packed, bytes);
}

/// How many blocks at the start of a row have the same lengths in both tiles.
std::int64_t matching_blocks(const Tile &one, const Tile &other) {
  const std::int64_t most = std::min(one.count, other.count);
  if (one.starts == other.starts) return one.length == other.length ? most : 0;
  std::int64_t count = 0;
  while (count < most && one.size_of_block(count) == other.size_of_block(count)) ++count;
  return count;
}

/// Cuts both tiles to a start that has one shape, if that is worth a step.
bool cut_to_match(Tile &one, Tile &other) {
  const bool has_rows = one.row_count > 1;
  if (has_rows != (other.row_count > 1)) return false;
  const std::int64_t count = matching_blocks(one, other);
  if (has_rows) {
    if (count != one.count || count != other.count) return false;
    one.row_count = other.row_count = std::min(one.row_count, other.row_count);
    return true;
  }
  if (count < 16 && count != one.count && count != other.count) return false;
  one.count = other.count = count;
  return true;
}

/// Cuts the tile to its first block, if that is long.
bool cut_to_long_block(Tile &tile) {
  if (tile.row_count > 1 || tile.size_of_block(0) < long_block) return false;
  tile.count = 1;
  return true;
}

template <class Mover>
[[gnu::noinline]] void walk_both(const Mover &mover, const Buffer &to, const Buffer &from,
                                 std::int64_t bytes) {
  Cursor writer(to, 0);
  Cursor reader(from, 0);
  for (std::int64_t moved = 0; bytes > 0; bytes -= moved) {
    Tile target = writer.peek(bytes);
    Tile source = reader.peek(bytes);
    if (cut_to_match(target, source)) {
      moved = target.bytes();
      move_tile(mover, target, source);
      writer.advance(target);
      reader.advance(source);
    } else if (source.size_of_block(0) >= target.size_of_block(0) && cut_to_long_block(source)) {
      moved = source.bytes();
      move_packed<Direction::unpack>(mover, writer, source.blocks[0], moved);
      reader.advance(source);
    } else if (cut_to_long_block(target)) {
      moved = target.bytes();
      move_packed<Direction::pack>(mover, reader, target.blocks[0], moved);
      writer.advance(target);
    } else {
      alignas(64) std::byte bounce[bounce_bytes];
      moved = std::min(bytes, bounce_bytes);
      move_packed<Direction::pack>(Copier{}, reader, bounce, moved);
      move_packed<Direction::unpack>(mover, writer, bounce, moved);
    }
  }
}

template <class Mover>
void move(const Mover &mover, const Buffer &to, const Buffer &from, std::int64_t bytes) {
  if (is_one_run(from)) return move_packed<Direction::unpack>(mover, to, 0, start_of(from), bytes);
  if (is_one_run(to)) return move_packed<Direction::pack>(mover, from, 0, start_of(to), bytes);
  if (bytes == 0) return;
  const Layout &target = *to.type->map().data.layout;
  const Layout &source = *from.type->map().data.layout;
  if (target.is_leaf() && source.is_leaf() && bytes == target.size && bytes == source.size &&
      target.length == source.length && target.starts == source.starts) {
    return mover.blocks({start_of(to), target.steps}, {start_of(from), source.steps}, target.count,
                        target.length, target.starts);
  }
  walk_both(mover, to, from, bytes);
}

/// The kernels for pairs with padding want arrays of the C struct, so both sides are staged as
/// such.
[[gnu::noinline]] void reduce_padded(Operation operation, const Buffer &to, std::int64_t offset,
                                     const Buffer &from, std::int64_t bytes) {
  const Datatype &pair = *to.type->basic();
  const DenseKernel kernel = dense_kernel(pair.element(), operation);
  const std::int64_t most = bounce_bytes / pair.extent() * pair.size();
  std::byte packed[bounce_bytes];
  std::byte sources[bounce_bytes];
  std::byte targets[bounce_bytes];
  for (std::int64_t done = 0; done < bytes; done += most) {
    const std::int64_t length = std::min(most, bytes - done);
    const std::int64_t count = length / pair.size();
    pack(from, done, packed, length);
    unpack({sources, count, pair}, 0, packed, length);
    if (to.type == &pair) {
      kernel(to.address + (offset + done) / pair.size() * pair.extent(), sources, count);
      continue;
    }
    pack(to, offset + done, packed, length);
    unpack({targets, count, pair}, 0, packed, length);
    kernel(targets, sources, count);
    pack({targets, count, pair}, 0, packed, length);
    unpack(to, offset + done, packed, length);
  }
}

}  // namespace

void pack(const Buffer &from, std::int64_t offset, std::byte *to, std::int64_t bytes) {
  move_packed<Direction::pack>(Copier{}, from, offset, to, bytes);
}

void unpack(const Buffer &to, std::int64_t offset, const std::byte *from, std::int64_t bytes) {
  move_packed<Direction::unpack>(Copier{}, to, offset, from, bytes);
}

void copy(const Buffer &to, const Buffer &from, std::int64_t bytes) {
  move(Copier{}, to, from, bytes);
}

void reduce(Operation operation, const Buffer &to, const Buffer &from, std::int64_t bytes) {
  if (bytes == 0 || operation == Operation::no_op) return;
  if (operation == Operation::replace) return copy(to, from, bytes);
  const Datatype &basic = *to.type->basic();
  if (basic.is_dense()) return move(Reducer(operation, basic), to, from, bytes);
  if (to.type == &basic && from.type == &basic) {
    return dense_kernel(basic.element(), operation)(to.address, from.address, bytes / basic.size());
  }
  reduce_padded(operation, to, 0, from, bytes);
}

void reduce_packed(Operation operation, const Buffer &to, std::int64_t offset,
                   const std::byte *from, std::int64_t bytes) {
  if (bytes == 0 || operation == Operation::no_op) return;
  if (operation == Operation::replace) return unpack(to, offset, from, bytes);
  const Datatype &basic = *to.type->basic();
  if (!basic.is_dense()) return reduce_padded(operation, to, offset, {from, bytes}, bytes);
  move_packed<Direction::unpack>(Reducer(operation, basic), to, offset, from, bytes);
}

}  // namespace transom::datatype
