#pragma once

#include <cstdint>

#include "datatype/datatype.hpp"

namespace transom::io {

/// The bytes of a file that one rank sees: a filetype over and over, from a displacement on. In
/// order they are the view's stream. A position counts bytes of the stream, and an offset bytes of
/// the file.
class View {
 public:
  /// All of the file, as bytes.
  View();
  /// The types are as the file holds them. Fails if they break the standard's rules.
  View(std::int64_t displacement, const datatype::Datatype &etype, datatype::DatatypePtr filetype,
       bool is_for_writing);

  std::int64_t displacement() const { return displacement_; }
  /// The size of an etype, in which programs give positions.
  std::int64_t unit() const { return unit_; }
  bool is_empty() const { return filetype_->size() == 0; }
  bool has_holes() const { return has_holes_; }
  /// Whether the offsets of these bytes strictly ascend.
  bool is_ordered(std::int64_t position, std::int64_t bytes) const;

  std::int64_t offset_of(std::int64_t position) const;
  /// The first position in first..end that lies at or after an offset, or else `end`. The stretch
  /// is ordered.
  std::int64_t position_of(std::int64_t offset, std::int64_t first, std::int64_t end) const;
  /// The first position that lies outside a file of this size.
  std::int64_t end_position(std::int64_t file_size) const;

  /// A type whose displacements are the offsets of these bytes, less `base`.
  datatype::DatatypePtr excerpt(std::int64_t position, std::int64_t bytes,
                                std::int64_t base = 0) const;
  /// Offsets that include those of these bytes. Fails if they cannot lie in a file.
  datatype::Span span_of(std::int64_t position, std::int64_t bytes) const;

 private:
  std::int64_t displacement_ = 0;
  std::int64_t unit_ = 1;
  datatype::DatatypePtr filetype_;
  bool has_holes_ = false;
  bool is_disjoint_ = true;
};

}  // namespace transom::io
