#pragma once

#include <cstdint>

#include "errors.hpp"

// The objects behind MPI's handles and statuses. Timed calls make and read them, so they are plain
// CPython objects: an instance of a pybind11 class costs an allocation and a hash table's entry.
namespace transom::python {

class Loans;

// The classes of one kind of handle, such as Comm and all that derive from it.
struct Family {
  py::handle type;
  void *null = nullptr;
};

template <class Handle>
inline Family family;

inline constexpr MPI_Status empty_status{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, {}};

struct Object {
  PyObject header;
  void *handle;  // that of a Status points to `status`
  const Family *family;
  PyObject *kept;  // what must live as long as the handle: buffers, or a function
  Loans *loans;    // if that is what `kept` owns
  PyObject *exported;
  PyObject *weak_references;
  bool is_constant;  // a predefined object keeps its handle when it is freed
  bool is_shared;    // another object or language may have the handle
  MPI_Status status;
};

inline Object &object_of(py::handle object) { return *reinterpret_cast<Object *>(object.ptr()); }

inline bool is_instance(py::handle object, py::handle type) {
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject *>(type.ptr())) != 0;
}

py::object new_object(py::handle type, const Family &of, void *handle);

inline py::object new_status(const MPI_Status &status) {
  py::object made = new_object(family<MPI_Status *>.type, family<MPI_Status *>, nullptr);
  object_of(made).status = status;
  return made;
}

// An object for a handle that others may have too.
py::object wrap(py::handle type, const Family &of, void *handle);

// Lets the other objects of this handle find what it keeps, which then lives until one frees it.
void share(Object &object);

// A handle that a call may change, even when it fails.
class Updated {
 public:
  explicit Updated(py::handle object);
  Updated(const Updated &) = delete;
  ~Updated();

  void *handle;

 private:
  Object &object_;
  // Taken out before the call, since another thread can get a handle as soon as it is freed.
  py::object shared_;
};

// An object that lives for one expression of the table of methods.
struct Temporary {
  const py::object object;
  ~Temporary() noexcept(false) { object.attr("Free")(); }
};

// The base of all classes but Status.
py::handle add_handle_class(py::module_ &module);

// A class without a parent among MPI's begins a family.
py::handle add_class(py::module_ &module, const char *qualified_name, py::handle base,
                     std::vector<PyType_Slot> slots, Family *begun);

int export_window(PyObject *self, Py_buffer *view, int flags);

// Generated from the API description.
void add_generated(py::module_ &module);

}  // namespace transom::python
