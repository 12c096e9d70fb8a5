#pragma once

#include <sys/uio.h>

#include <vector>

#include "io/storage.hpp"

namespace transom::io {

/// Writes many pieces of a file, and never the bytes between them, which another process may be
/// writing. Where it can, it spares small pieces their system call.
class Scatter {
 public:
  explicit Scatter(Storage &storage) : storage_(storage) {}

  void add(std::int64_t offset, const std::byte *from, std::int64_t bytes);
  /// Only this ensures that the pieces are written.
  void finish();

 private:
  struct Piece {
    std::int64_t offset;
    std::int64_t bytes;
  };

  bool try_through_mapping();

  Storage &storage_;
  /// In ascending order. Their bytes are side by side in `packed_`.
  std::vector<Piece> pieces_;
  std::vector<std::byte> packed_;
};

}  // namespace transom::io
