#pragma once

#include <cstdint>
#include <span>

#include "errors.hpp"

// The objects behind MPI's handles and statuses. Each class has a native base, which holds the
// generated methods, and a public subclass written in Python, which is the one that results get.
namespace transom::python {

class PendingBuffers;

struct Predefined {
  const char *name;
  void *handle;
};

struct Class {
  const char *name;
  const char *base_name;  // the native base's, with its module
  Class *parent;
  void *null;  // the null handle; Status has none
  PyMethodDef *methods;
  PyGetSetDef *properties;
  std::span<const Predefined> predefined;
  PyTypeObject *base = nullptr;
  PyTypeObject *type = nullptr;
};

struct HandleObject {
  PyObject header;
  void *handle;
  PyObject *kept;           // what must live as long as the handle: buffers, or a function
  PendingBuffers *pending;  // of a window; `kept` owns it
  PyObject *weak_references;
  bool is_constant;  // a predefined object keeps its handle when it is freed
  bool has_alias;    // another object or language may complete this request
};

struct StatusObject {
  PyObject header;
  MPI_Status status;
};

inline HandleObject &object_of(PyObject *object) {
  return *reinterpret_cast<HandleObject *>(object);
}

inline MPI_Status *status_of(PyObject *object) {
  return &reinterpret_cast<StatusObject *>(object)->status;
}

template <typename Handle>
Handle handle_of(PyObject *object) {
  return static_cast<Handle>(object_of(object).handle);
}

// Where MPI writes a result. That may be after the call, as in MPI_Comm_idup.
template <typename Handle>
Handle *slot_of(const Ref &object) {
  return reinterpret_cast<Handle *>(&object_of(object.get()).handle);
}

inline bool is_instance(PyObject *object, const Class &of) {
  return Py_IS_TYPE(object, of.type) || PyType_IsSubtype(Py_TYPE(object), of.base) != 0;
}

Ref new_handle(PyTypeObject *type, void *handle);
Ref new_status(PyTypeObject *type);

// Stores the handle that a call left, and lets go of what a null handle no longer needs.
void update_handle(PyObject *object, void *handle, const Class &of);

// A handle that a call may change, even when it fails.
template <typename Handle>
class Updated {
 public:
  Updated(PyObject *object, const Class &of)
      : handle(handle_of<Handle>(object)), object_(object), class_(of) {}
  Updated(const Updated &) = delete;
  ~Updated() { update_handle(object_, handle, class_); }

  Handle handle;

 private:
  PyObject *object_;
  const Class &class_;
};

void add_base_classes(PyObject *module);

// Makes `type` the public class of that name, and adds its predefined objects to the module.
void publish_class(PyObject *module, PyTypeObject *type);

// Generated from the API description.
struct Integer {
  const char *name;
  std::int64_t value;
};
extern const std::span<Class *const> classes;
extern const std::span<const Integer> integer_constants;
extern const std::span<const char *const> public_names;
extern PyMethodDef module_functions[];
extern Class datatype_class, request_class, status_class, win_class;

}  // namespace transom::python
