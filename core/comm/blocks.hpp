#pragma once

#include <algorithm>
#include <span>

#include "base/pool.hpp"
#include "datatype/buffer.hpp"
#include "datatype/kernels.hpp"
#include "datatype/transfer.hpp"

// The shapes of data that collectives work on.
namespace transom::comm {

using datatype::Buffer;

/// `count` instances of the buffer's type, from instance `first` on.
inline Buffer slice(const Buffer &buffer, std::int64_t first, std::int64_t count) {
  return {buffer.address + first * buffer.type->extent(), count, *buffer.type};
}

/// The buffers have one size. Nothing happens if they are the same memory.
inline void copy(const Buffer &to, const Buffer &from) {
  if (to.address == from.address && to.type == from.type) return;
  if (to.type->is_dense() && from.type->is_dense() && from.bytes() > 0)
    return datatype::copy_bytes(to.address, from.address, from.bytes());
  datatype::copy(to, from, from.bytes());
}

/// A buffer for each peer.
class Blocks {
 public:
  Blocks() = default;
  /// The list must outlive this.
  explicit Blocks(std::span<const Buffer> list) : list_(list.data()) {}
  /// One after another.
  static Blocks adjacent(const Buffer &first) {
    return {first, first.count * first.type->extent()};
  }
  /// The same one for all.
  static Blocks repeated(const Buffer &only) { return {only, 0}; }

  Buffer operator[](int index) const {
    if (list_ != nullptr) return list_[index];
    return {first_.address + index * stride_, first_.count, *first_.type};
  }

  std::int64_t total_bytes(int blocks) const {
    if (list_ == nullptr) return blocks * first_.bytes();
    std::int64_t total = 0;
    for (int index = 0; index < blocks; ++index) total += list_[index].bytes();
    return total;
  }

 private:
  Blocks(const Buffer &first, std::int64_t stride) : first_(first), stride_(stride) {}

  Buffer first_;
  std::int64_t stride_ = 0;
  const Buffer *list_ = nullptr;
};

/// Piece `index` of a buffer cut into `pieces` of nearly one size.
inline Buffer piece(const Buffer &whole, int index, int pieces) {
  const std::int64_t each = whole.count / pieces;
  const std::int64_t longer = whole.count % pieces;
  return slice(whole, index * each + std::min<std::int64_t>(index, longer),
               each + (index < longer ? 1 : 0));
}

/// Temporary memory laid out like a user's buffer, as a user's operation expects.
class Scratch {
 public:
  Scratch() = default;
  explicit Scratch(const Buffer &like) : buffer_(like) {
    // An operation may write whole structures, and so the padding before and after the data.
    constexpr std::int64_t slack = 64;
    datatype::Span span{0, like.bytes()};
    if (!like.type->is_dense()) {
      span = datatype::span_of(*like.type, like.count);
      span = {span.first & -slack, span.end + slack};
    }
    memory_ = PooledBytes(span.end - span.first);
    buffer_.address = memory_.data() - span.first;
  }
  /// Plain bytes.
  explicit Scratch(std::int64_t bytes) : Scratch(Buffer(nullptr, bytes)) {}

  const Buffer &buffer() const { return buffer_; }

 private:
  PooledBytes memory_;
  Buffer buffer_;
};

/// An operation, bound to the type that it reduces.
class Reducer {
 public:
  /// inout = in op inout.
  virtual void apply(const Buffer &inout, const Buffer &in) const = 0;

  bool is_commutative = true;
  /// Does the work of apply(), if the operation and the type are predefined and the type is dense.
  datatype::DenseKernel kernel = nullptr;

 protected:
  ~Reducer() = default;
};

}  // namespace transom::comm
