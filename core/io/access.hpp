#pragma once

#include <memory>

#include "base/pool.hpp"
#include "datatype/buffer.hpp"
#include "io/storage.hpp"

namespace transom::io {

using datatype::Buffer;

/// Turns the primitives of one access's buffer into a file's representation, and back.
class Conversion {
 public:
  /// `stored` is the buffer's type as the file holds it.
  explicit Conversion(datatype::DatatypePtr stored) : stored_(std::move(stored)) {}
  virtual ~Conversion() = default;

  const datatype::Datatype &stored() const { return *stored_; }
  virtual void encode(const Buffer &memory, std::int64_t first, std::int64_t count,
                      std::byte *to) = 0;
  virtual void decode(const Buffer &memory, std::int64_t first, std::int64_t count,
                      std::byte *from) = 0;

 private:
  datatype::DatatypePtr stored_;
};

/// One rank's read or write.
struct Access {
  Direction direction = Direction::read;
  Buffer memory;
  /// Null if the file holds memory's own bytes.
  std::shared_ptr<Conversion> conversion;
  std::int64_t position = 0;

  /// In the file.
  std::int64_t bytes() const {
    return conversion ? datatype::checked_product(memory.count, conversion->stored().size())
                      : memory.bytes();
  }
};

/// How much an access has moved. A read stops at the end of the file.
struct Moved {
  std::int64_t in_file = 0;
  std::int64_t in_memory = 0;
};

/// Data in the file's representation, and the position in the view where it belongs.
struct Batch {
  std::int64_t position = 0;
  Buffer data;
};

/// Divides an access into batches, so that a conversion needs bounded memory. Without a conversion
/// there is one batch.
class Batches {
 public:
  explicit Batches(const Access &access) : access_(access), bytes_(access.bytes()) {}

  bool has_more() const { return moved_.in_file < bytes_; }
  /// For a write, it is filled.
  Batch next();
  /// So many bytes of the last batch were moved.
  void finish(std::int64_t bytes);
  /// Whether the batch that next() gave ends the access.
  bool is_last() const { return moved_.in_file + batch_bytes_ == bytes_; }
  Moved moved() const { return moved_; }

 private:
  const Access &access_;
  std::int64_t bytes_;
  Moved moved_;
  std::int64_t batch_bytes_ = 0;
  std::int64_t primitives_ = 0;
  PooledBytes converted_;
};

}  // namespace transom::io
