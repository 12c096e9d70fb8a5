#pragma once

#include "errors.hpp"

// The leading fields of PyArray_Descr and PyArrayObject, which are the same in NumPy 1 and 2.
// Reading them is many times faster than the buffer protocol, and needs no NumPy to build.
namespace transom::python {

struct NumpyDtype {
  PyObject header;
  PyTypeObject *scalar_type;
  char kind;
  char code;
  char byte_order;
};

struct NumpyArray {
  static constexpr int c_or_fortran_contiguous = 0x3;
  static constexpr int writable = 0x400;

  PyObject header;
  char *data;
  int rank;
  Py_ssize_t *shape;
  Py_ssize_t *strides;
  PyObject *base;
  NumpyDtype *dtype;
  int flags;
};

// Null until the program first passes an array, so that transom.MPI does not import NumPy.
inline PyTypeObject *numpy_array_type = nullptr;

// The array, if it is contiguous, in this machine's byte order and not of a subclass.
inline const NumpyArray *as_plain_array(PyObject *object) {
  if (!Py_IS_TYPE(object, numpy_array_type)) {
    if (numpy_array_type != nullptr || strcmp(Py_TYPE(object)->tp_name, "numpy.ndarray") != 0) {
      return nullptr;
    }
    numpy_array_type = Py_TYPE(object);
  }
  const auto *array = reinterpret_cast<const NumpyArray *>(object);
  const bool is_native = array->dtype->byte_order != (PY_LITTLE_ENDIAN ? '>' : '<');
  return is_native && (array->flags & NumpyArray::c_or_fortran_contiguous) != 0 ? array : nullptr;
}

}  // namespace transom::python
