#pragma once

#include "errors.hpp"

namespace transom::python {

// MPI forbids an operation to write one element twice, so repeated indices are merged first. This
// writes each index once, not negative, with the sum of its values or the last. Returns how many.
std::int64_t merge_repeats(py::handle indices, py::handle values, std::int64_t item_size,
                           std::int64_t length, py::handle out_indices, py::handle out_values,
                           bool adds);

}  // namespace transom::python
