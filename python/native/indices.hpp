#pragma once

#include <cstdint>
#include <span>

namespace transom::python {

// MPI forbids an operation to write one element twice, so repeated indices are merged first.
struct IndexedValues {
  std::span<const std::int64_t> indices;  // each from -length to length - 1
  const char *values;
  std::int64_t value_stride;  // in bytes; 0 repeats one value
  std::int64_t item_size;
  std::int64_t length;
};

// Writes each distinct index once, not negative, with the sum of its values; or with the last one
// if `code`, NumPy's for the items, is 0. Returns how many. Throws std::out_of_range.
std::int64_t merge_repeats(const IndexedValues &input, char code, std::int64_t *indices,
                           char *values);

}  // namespace transom::python
