#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace transom::memory {

/// A small piece of shared memory that starts as zeros. Pieces are recycled, so making a window
/// needs no system call, and other ranks already have them mapped.
class SharedBlock {
 public:
  SharedBlock() = default;
  explicit SharedBlock(std::size_t size);
  SharedBlock(SharedBlock &&other) noexcept : piece_(std::exchange(other.piece_, {})) {}
  SharedBlock &operator=(SharedBlock &&other) noexcept {
    std::swap(piece_, other.piece_);
    return *this;
  }
  ~SharedBlock();

  template <class Layout>
  Layout *as() const {
    return reinterpret_cast<Layout *>(piece_.data);
  }
  /// In the host's file.
  std::uint64_t offset() const { return piece_.offset; }

  struct Piece {
    std::byte *data = nullptr;
    std::uint64_t offset = 0;
    std::size_t capacity = 0;
  };

 private:
  Piece piece_;
};

}  // namespace transom::memory
