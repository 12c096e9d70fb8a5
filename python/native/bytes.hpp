#pragma once

#include <pybind11/numpy.h>

#include "elements.hpp"

namespace transom::python {

enum class Access : bool { read, write };

// Null until the program first passes an array, so that transom.MPI does not import NumPy.
inline PyTypeObject *numpy_array_type = nullptr;

// Whether the object is NumPy's array, and not of a subclass.
inline bool is_numpy_array(py::handle object) {
  PyTypeObject *type = Py_TYPE(object.ptr());
  if (type == numpy_array_type) return true;
  if (numpy_array_type != nullptr || std::strcmp(type->tp_name, "numpy.ndarray") != 0) return false;
  numpy_array_type = type;
  return true;
}

// The contiguous memory of a buffer-protocol or DLPack object, valid while `owner` lives.
struct Bytes {
  char *address = nullptr;
  std::int64_t size = 0;
  py::object owner;
  MPI_Datatype datatype = nullptr;  // the one that its items imply, if any
  char code = 0;                    // of its Element
  bool is_readonly = false;
  bool is_sentinel = false;  // MPI.BOTTOM, MPI.IN_PLACE or MPI.BUFFER_AUTOMATIC

  Bytes() = default;
  Bytes(py::handle object, const char *name, Access access) { acquire(object, name, access); }

  // None is an empty buffer.
  void acquire(py::handle object, const char *name, Access access);

  // The fast path, many times faster than the buffer protocol, which gives the number of items.
  // It gives -1 for all but a contiguous NumPy array of native numbers that allows the access.
  [[gnu::always_inline]] std::int64_t acquire_array(py::handle object, Access access) {
    if (!is_numpy_array(object)) return -1;
    const auto *array = py::detail::array_proxy(object.ptr());
    const auto *dtype = py::detail::array_descriptor_proxy(array->descr);
    constexpr int first_foreign_type = 24;  // whose code, given by another package, may be any
    code = dtype->type_num < first_foreign_type ? dtype->type : foreign_code(dtype->typeobj);
    is_readonly = (array->flags & py::detail::npy_api::NPY_ARRAY_WRITEABLE_) == 0;
    datatype = element_of(code).datatype;
    if (datatype == nullptr || dtype->byteorder == (PY_LITTLE_ENDIAN ? '>' : '<') ||
        (array->flags & (py::array::c_style | py::array::f_style)) == 0 ||
        (access == Access::write && is_readonly)) {
      return -1;
    }
    std::int64_t count = 1;
    for (int axis = 0; axis < array->nd; ++axis) count *= array->dimensions[axis];
    address = array->data;
    size = count * element_of(code).size;
    owner = py::reinterpret_borrow<py::object>(object);
    return count;
  }

 private:
  static char foreign_code(PyObject *scalar_type);
  void acquire_exported(py::handle object, const char *name);
  const struct Tensor &acquire_dlpack(py::handle object, const char *name);
  friend py::tuple view_tensor(py::handle object, const char *name);
};

// The class MPI.buffer. `as_buffer` gives null for an object of another class.
void add_buffer_class(py::module_ &module);
py::object new_buffer(void *address, std::int64_t size, py::object owner);
const Bytes *as_buffer(py::handle object);

// MPI.BOTTOM or one of its kin: an integer of a class of its own, and an empty buffer.
void add_special_address(py::module_ &module, const char *name, void *address,
                         const char *type_name, const char *summary);

// Of a writable DLPack array: a buffer, its items' code, its shape, and whether that is in C order.
py::tuple view_tensor(py::handle object, const char *name);

// A capsule that owns the value.
template <class Value>
py::object own(Value *value) {
  return take(PyCapsule_New(value, nullptr, [](PyObject *self) {
    delete static_cast<Value *>(PyCapsule_GetPointer(self, nullptr));
  }));
}

}  // namespace transom::python
