#pragma once

#include "errors.hpp"

namespace transom::python {

// A range of bytes with the buffer protocol: the base of MPI.buffer, MPI.BOTTOM and their kin.
struct MemoryObject {
  PyObject header;
  char *address;
  Py_ssize_t size;
  PyObject *owner;  // keeps the range valid
  Py_ssize_t exports;
  bool is_readonly;
  bool is_released;
};

extern PyTypeObject *memory_type;

void add_memory_type(PyObject *module);

}  // namespace transom::python
