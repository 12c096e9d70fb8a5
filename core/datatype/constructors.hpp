#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "datatype/datatype.hpp"
#include "datatype/signature.hpp"

// The ways to derive a type. Counts are not negative, displacements and strides are in bytes, and
// the results are not committed. Each fails if a size or a bound does not fit in 64 bits.
namespace transom::datatype {

DatatypePtr contiguous(std::int64_t count, const Datatype &type);
/// `count` blocks of `length` instances, each `stride` bytes after the last.
DatatypePtr strided(std::int64_t count, std::int64_t length, std::int64_t stride,
                    const Datatype &type);
/// Blocks of `length` instances, at these offsets in bytes.
DatatypePtr scattered(Numbers offsets, std::int64_t length, const Datatype &type);
DatatypePtr resized(const Datatype &type, std::int64_t lower_bound, std::int64_t extent);
/// Committed if the original is.
DatatypePtr duplicate(const Datatype &type);

/// Makes the indexed and the struct types, a block at a time.
class Composer {
 public:
  /// The type must live until finish().
  void add(std::int64_t displacement, std::int64_t count, const Datatype &type);
  DatatypePtr finish();

 private:
  void add_signature(std::int64_t bytes, const Datatype &type);

  TypeMap map_;
  LayoutBuilder layout_;
  std::vector<Signature::Part> parts_;
  /// The last block's layout, which the next shares if it has the same count and type.
  struct {
    std::int64_t count = 0;
    const Datatype *type = nullptr;
    LayoutPtr layout;
  } last_;
};

/// The share of one dimension of an array that a subarray takes.
struct Slice {
  std::int64_t size;
  std::int64_t subsize;
  std::int64_t start;
};

/// The share that one process takes when blocks are dealt round.
struct Deal {
  std::int64_t size;
  std::int64_t block;
  std::int64_t processes;
  std::int64_t position;
};

/// The dimension that varies fastest comes first.
DatatypePtr subarray(std::span<const Slice> dimensions, const Datatype &type);
DatatypePtr distributed_array(std::span<const Deal> dimensions, const Datatype &type);

}  // namespace transom::datatype
