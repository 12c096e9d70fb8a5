#pragma once

#include "bytes.hpp"

namespace transom::python {

// A range of bytes with the buffer protocol: the base of MPI.buffer, MPI.BOTTOM and their kin.
struct Memory : Bytes {
  int exports = 0;
};

// Null for an object of another class.
Memory *as_memory(py::handle object);

py::object new_buffer(void *address, std::int64_t size, py::object owner);

void add_memory_classes(py::module_ &module);

}  // namespace transom::python
