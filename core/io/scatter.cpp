#include "io/scatter.hpp"

#include <algorithm>
#include <array>
#include <climits>

#include "base/error.hpp"
#include "base/mapping.hpp"

namespace transom::io {
namespace {

// A longer piece is worth a call of its own.
constexpr std::int64_t longest_held_piece = 2048;
constexpr std::size_t most_held_pieces = 32768;
constexpr std::int64_t longest_held_span = 1 << 20;
// A mapping costs about as much as so many calls, and each of its pages as a few more.
constexpr std::int64_t calls_per_mapping = 16;
constexpr std::int64_t calls_per_page = 2;

}  // namespace

void Scatter::add(std::int64_t offset, const std::byte *from, std::int64_t bytes) {
  if (!pieces_.empty()) {
    const std::int64_t end = pieces_.back().offset + pieces_.back().bytes;
    if (offset < end || offset + bytes - pieces_.front().offset > longest_held_span ||
        pieces_.size() == most_held_pieces || bytes > longest_held_piece) {
      finish();
    } else if (offset == end) {
      pieces_.back().bytes += bytes;
      packed_.insert(packed_.end(), from, from + bytes);
      return;
    }
  }
  if (bytes > longest_held_piece) return storage_.write(offset, from, bytes);
  pieces_.push_back({offset, bytes});
  packed_.insert(packed_.end(), from, from + bytes);
}

void Scatter::finish() {
  if (!pieces_.empty() && !try_through_mapping()) {
    const std::byte *from = packed_.data();
    for (const Piece &piece : pieces_) {
      storage_.write(piece.offset, from, piece.bytes);
      from += piece.bytes;
    }
  }
  pieces_.clear();
  packed_.clear();
}

/// The kernel does the copying, so a full disk is a failed call, where a store would be a SIGBUS.
/// After any failure the pieces are written one by one, which also finds the cause.
bool Scatter::try_through_mapping() {
  const Piece last = pieces_.back();
  const auto start = static_cast<std::int64_t>(round_down(pieces_.front().offset, page_size()));
  const auto span =
      static_cast<std::int64_t>(round_up(last.offset + last.bytes, page_size())) - start;
  const auto pages = span / static_cast<std::int64_t>(page_size());
  if (!storage_.is_mappable() || std::ssize(pieces_) < calls_per_mapping + calls_per_page * pages) {
    return false;
  }
  // A mapping cannot lengthen a file, and ftruncate could undo another process's write.
  storage_.write(last.offset, packed_.data() + packed_.size() - last.bytes, last.bytes);
  std::optional<Error> fault;
  Mapping mapping;
  attempt(fault, [&] { mapping = Mapping::of_file(storage_.descriptor(), start, span); });
  if (fault) return false;
#ifdef MADV_POPULATE_WRITE
  // One call is cheaper than a fault for each page. If it fails, the faults do the work.
  madvise(mapping.data(), span, MADV_POPULATE_WRITE);
#endif

  const pid_t self = getpid();
  std::vector<iovec> targets;
  std::byte *from = packed_.data();
  for (auto piece = pieces_.begin(); piece != pieces_.end(); targets.clear()) {
    std::size_t bytes = 0;
    for (; piece != pieces_.end() && targets.size() < IOV_MAX; ++piece) {
      targets.push_back(
          {mapping.data() + (piece->offset - start), static_cast<std::size_t>(piece->bytes)});
      bytes += piece->bytes;
    }
    const iovec source{from, bytes};
    const ssize_t moved = process_vm_readv(self, targets.data(), targets.size(), &source, 1, 0);
    if (moved != static_cast<ssize_t>(bytes)) return false;
    from += bytes;
  }
  storage_.note_write();
  return true;
}

}  // namespace transom::io
