#include "io/independent.hpp"

#include "datatype/runs.hpp"
#include "datatype/transfer.hpp"
#include "io/pattern.hpp"
#include "io/scatter.hpp"

namespace transom::io {
namespace {

/// Reading so many bytes costs as much as one more call.
std::int64_t bytes_per_call(const Storage &storage) {
  return storage.file_system() == FileSystem::local ? 4 << 10 : 64 << 10;
}

/// Moves a stretch of a view's stream to or from plain bytes.
class Stream {
 public:
  Stream(Storage &storage, const View &view) : storage_(storage), view_(view) {}

  void write(std::int64_t position, const std::byte *from, std::int64_t bytes) {
    if (view_.has_holes()) return write_with_holes(position, from, bytes);
    storage_.write(view_.offset_of(position), from, bytes);
  }

  std::int64_t read(std::int64_t position, std::byte *to, std::int64_t bytes) {
    if (view_.has_holes()) return read_with_holes(position, to, bytes);
    return storage_.read(view_.offset_of(position), to, bytes);
  }

 private:
  [[gnu::noinline]] void write_with_holes(std::int64_t position, const std::byte *from,
                                          std::int64_t bytes) {
    Scatter scatter(storage_);
    datatype::all_runs(*view_.excerpt(position, bytes), 1,
                       [&](std::int64_t offset, std::int64_t length) {
                         scatter.add(offset, from, length);
                         from += length;
                         return true;
                       });
    scatter.finish();
  }

  [[gnu::noinline]] std::int64_t read_with_holes(std::int64_t position, std::byte *to,
                                                 std::int64_t bytes) {
    if (!view_.is_ordered(position, bytes))
      return read_runs(*view_.excerpt(position, bytes), 0, to);
    const std::int64_t most = storage_.buffer_bytes(Direction::read);
    std::int64_t done = 0;
    while (done < bytes) {
      const std::int64_t first = position + done;
      const std::int64_t base = view_.offset_of(first);
      const std::int64_t end = view_.position_of(base + std::min(most, INT64_MAX - base), first,
                                                 first + std::min(most, bytes - done));
      const std::int64_t moved = read_nearby(first, end, base, to + done);
      done += moved;
      if (moved < end - first) break;
    }
    return done;
  }

  /// For positions that lie within one buffer's length from the offset `base`.
  std::int64_t read_nearby(std::int64_t first, std::int64_t end, std::int64_t base, std::byte *to) {
    const std::int64_t span = view_.offset_of(end - 1) + 1 - base;
    if (span == end - first) return storage_.read(base, to, span);
    const datatype::DatatypePtr part = view_.excerpt(first, end - first, base);
    if (span > (pattern_of(*part).runs - 1) * bytes_per_call(storage_))
      return read_runs(*part, base, to);
    // Data sieving: read the holes too, and pick the data out.
    const PooledBytes sieve(span);
    const std::int64_t present = storage_.read(base, sieve.data(), span);
    const std::int64_t bytes = view_.position_of(base + present, first, end) - first;
    datatype::pack({sieve.data(), 1, *part}, 0, to, bytes);
    return bytes;
  }

  std::int64_t read_runs(const datatype::Datatype &part, std::int64_t base, std::byte *to) const {
    std::int64_t done = 0;
    datatype::all_runs(part, 1, [&](std::int64_t offset, std::int64_t length) {
      const std::int64_t moved = storage_.read(base + offset, to + done, length);
      done += moved;
      return moved == length;
    });
    return done;
  }

  Storage &storage_;
  const View &view_;
};

/// Null unless the data is one run of bytes.
std::byte *only_run(const Buffer &data) {
  const datatype::Placed &placed = data.type->map().data;
  const bool is_run =
      placed.layout->is_run() && (data.count == 1 || data.type->extent() == data.type->size());
  return is_run ? data.address + placed.origin : nullptr;
}

std::int64_t move_unlocked(Storage &storage, const View &view, Direction direction,
                           const Batch &batch) {
  Stream stream(storage, view);
  const std::int64_t bytes = batch.data.bytes();
  if (std::byte *run = only_run(batch.data)) {
    if (direction == Direction::read) return stream.read(batch.position, run, bytes);
    stream.write(batch.position, run, bytes);
    return bytes;
  }
  const std::int64_t most = std::min(bytes, storage.buffer_bytes(direction));
  const PooledBytes packed(most);
  std::int64_t done = 0;
  while (done < bytes) {
    const std::int64_t wanted = std::min(most, bytes - done);
    std::int64_t moved = wanted;
    if (direction == Direction::write) {
      datatype::pack(batch.data, done, packed.data(), wanted);
      stream.write(batch.position + done, packed.data(), wanted);
    } else {
      moved = stream.read(batch.position + done, packed.data(), wanted);
      datatype::unpack(batch.data, done, packed.data(), moved);
    }
    done += moved;
    if (moved < wanted) break;
  }
  return done;
}

}  // namespace

std::int64_t move_batch(Storage &storage, const View &view, Direction direction,
                        const Batch &batch) {
  const Storage::Lock lock(storage, direction, view.span_of(batch.position, batch.data.bytes()));
  return move_unlocked(storage, view, direction, batch);
}

// Flattened for the sake of short accesses.
[[gnu::flatten]] Moved move_alone(Storage &storage, const View &view, const Access &access,
                                  bool is_atomic) {
  Batches batches(access);
  if (!batches.has_more()) return {};
  const Storage::Lock lock(storage, access.direction, view.span_of(access.position, access.bytes()),
                           is_atomic);
  while (batches.has_more()) {
    batches.finish(move_unlocked(storage, view, access.direction, batches.next()));
  }
  return batches.moved();
}

}  // namespace transom::io
