#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "datatype/element.hpp"

namespace transom::datatype {

/// A type map. It does not change once committed, so threads share it freely.
class Datatype : public std::enable_shared_from_this<Datatype> {
 public:
  std::int64_t size() const { return size_; }
  std::int64_t extent() const { return extent_; }
  std::int64_t lower_bound() const { return lower_bound_; }
  std::int64_t true_lower_bound() const { return true_lower_bound_; }
  std::int64_t true_upper_bound() const { return true_upper_bound_; }

  bool is_predefined() const { return basic_ == this; }
  bool is_committed() const { return committed_; }
  /// Committed, and any count of it is count * size() bytes in order from the buffer's address.
  bool is_dense() const { return dense_; }

  /// The one predefined type that all of it is made of, pair types included; else null.
  const Datatype *basic() const { return basic_; }
  /// That of basic(), or none.
  Element element() const { return element_; }
  bool supports(Operation operation) const {
    return (operations_ >> static_cast<unsigned>(operation) & 1) != 0;
  }
  /// A predefined integer, logical or byte type of 1, 2, 4, 8 or 16 bytes.
  bool supports_compare_and_swap() const { return comparable_; }

  /// Unique in this process, never reused.
  std::uint64_t serial() const { return serial_; }
  /// For messages: "MPI_INT", or "a derived type of MPI_INT".
  std::string description() const;

 private:
  std::int64_t size_ = 0;
  const Datatype *basic_ = nullptr;
  std::uint16_t operations_ = 0;
  Element element_ = Element::none;
  bool dense_ = false;
  bool committed_ = false;
  bool comparable_ = false;
  std::int64_t extent_ = 0;
  std::int64_t lower_bound_ = 0;
  std::int64_t true_lower_bound_ = 0;
  std::int64_t true_upper_bound_ = 0;
  std::uint64_t serial_ = 0;
};

using DatatypePtr = std::shared_ptr<const Datatype>;

/// MPI_BYTE.
const Datatype &byte_type();

}  // namespace transom::datatype
