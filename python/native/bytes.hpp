#pragma once

#include "elements.hpp"
#include "numpy_array.hpp"

namespace transom::python {

enum class Access : bool { read, write };

// The contiguous memory of a buffer-protocol or DLPack object, valid while `owner` lives.
struct Bytes {
  char *address = nullptr;
  std::int64_t size = 0;
  Ref owner;
  MPI_Datatype datatype = nullptr;  // the one that its items imply, if any
  char code = 0;                    // of its Element
  bool is_readonly = false;
  bool is_sentinel = false;  // MPI.BOTTOM, MPI.IN_PLACE or MPI.BUFFER_AUTOMATIC

  Bytes() = default;
  Bytes(PyObject *object, const char *name, Access access) { acquire(object, name, access); }

  // None is an empty buffer.
  void acquire(PyObject *object, const char *name, Access access);

  // The fast path, which gives the number of items. It gives -1 for all but a NumPy array of
  // numbers that allows the access.
  [[gnu::always_inline]] std::int64_t acquire_array(PyObject *object, Access access) {
    const NumpyArray *array = as_plain_array(object);
    if (array == nullptr) return -1;
    const Element &element = element_of(array->dtype->code);
    is_readonly = (array->flags & NumpyArray::writable) == 0;
    if (element.datatype == nullptr || (access == Access::write && is_readonly)) return -1;
    std::int64_t count = 1;
    for (int axis = 0; axis < array->rank; ++axis) count *= array->shape[axis];
    address = array->data;
    size = count * element.size;
    owner = Ref::share(object);
    datatype = element.datatype;
    code = array->dtype->code;
    return count;
  }

 private:
  void acquire_exported(PyObject *object, const char *name);
  void acquire_dlpack(PyObject *object, const char *name);
};

}  // namespace transom::python
