#include "objects.hpp"

#include <structmember.h>

#include <cstring>
#include <vector>

#include "requests.hpp"

namespace transom::python {
namespace {

PyTypeObject *handle_type = nullptr;

// The class just below Handle that `type` derives from, such as Comm for a Cartcomm.
const Class *family_of(PyTypeObject *type) {
  for (const Class *candidate : classes) {
    if (PyType_IsSubtype(type, candidate->base) != 0) return candidate;
  }
  return nullptr;
}

// Both Comm(other) and Comm(comm=other) are accepted.
PyObject *copied_object(PyTypeObject *type, const Class &family, PyObject *args, PyObject *named) {
  PyObject *source = PyTuple_GET_SIZE(args) > 0 ? PyTuple_GET_ITEM(args, 0) : Py_None;
  Py_ssize_t count = PyTuple_GET_SIZE(args);
  PyObject *key = nullptr;
  for (Py_ssize_t at = 0; named != nullptr && PyDict_Next(named, &at, &key, &source) != 0;) ++count;
  if (count > 1) fail(PyExc_TypeError, "%s() takes one argument at most", type->tp_name);
  if (source == Py_None) return nullptr;
  if (!is_instance(source, family)) {
    fail(PyExc_TypeError, "%s() expects a %s, not %s", type->tp_name, family.name,
         Py_TYPE(source)->tp_name);
  }
  return source;
}

PyObject *construct(PyTypeObject *type, PyObject *args, PyObject *named) try {
  const Class *family = family_of(type);
  if (family == nullptr) fail(PyExc_TypeError, "%s is abstract", type->tp_name);
  PyObject *source = copied_object(type, *family, args, named);
  if (family == &status_class) {
    Ref status = new_status(type);
    if (source != nullptr) *status_of(status.get()) = *status_of(source);
    return status.release();
  }
  Ref result = new_handle(type, family->null);
  if (source != nullptr) {
    HandleObject &copy = object_of(result.get());
    HandleObject &original = object_of(source);
    copy.handle = original.handle;
    copy.kept = Py_XNewRef(original.kept);
    copy.pending = original.pending;
    copy.has_alias = original.has_alias = true;
  }
  return result.release();
} catch (...) {
  return translate_exception();
}

void destroy_handle(PyObject *self) {
  HandleObject &object = object_of(self);
  if (object.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  const bool is_request = object.kept != nullptr && is_instance(self, request_class);
  if (is_request && !object.has_alias) abandon_request(object);
  // An alias may complete the request at any time, so its buffers can never be shown to be unused.
  if (!is_request || object.handle == MPI_REQUEST_NULL) Py_XDECREF(object.kept);
  PyTypeObject *type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject *compare_handles(PyObject *self, PyObject *other, int operation) {
  if ((operation != Py_EQ && operation != Py_NE) ||
      !is_instance(other, *family_of(Py_TYPE(self)))) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  const bool is_equal = object_of(self).handle == object_of(other).handle;
  return PyBool_FromLong(static_cast<long>(is_equal == (operation == Py_EQ)));
}

int is_not_null(PyObject *self) {
  return static_cast<int>(object_of(self).handle != family_of(Py_TYPE(self))->null);
}

PyObject *get_handle(PyObject *self, void * /*unused*/) {
  object_of(self).has_alias = true;
  return PyLong_FromVoidPtr(object_of(self).handle);
}

PyObject *from_handle(PyObject *type, PyObject *value) try {
  void *handle = PyLong_AsVoidPtr(value);
  if (PyErr_Occurred() != nullptr) blame("handle");
  if (family_of(reinterpret_cast<PyTypeObject *>(type)) == nullptr) {
    fail(PyExc_TypeError, "%R is abstract", type);
  }
  Ref result = new_handle(reinterpret_cast<PyTypeObject *>(type), handle);
  object_of(result.get()).has_alias = true;
  return result.release();
} catch (...) {
  return translate_exception();
}

int export_window(PyObject *self, Py_buffer *view, int flags) {
  PyObject *memory = PyObject_CallMethod(self, "_export", nullptr);
  if (memory == nullptr) return -1;
  const int result = PyObject_GetBuffer(memory, view, flags);
  Py_DECREF(memory);
  return result;
}

template <typename Pointer>
PyType_Slot slot(int id, Pointer *pointer) {
  return {id, reinterpret_cast<void *>(pointer)};
}

PyTypeObject *add_type(PyObject *module, const char *name, int size, PyTypeObject *parent,
                       std::vector<PyType_Slot> slots) {
  slots.push_back({});
  PyType_Spec spec{name, size, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  Ref type = Ref::take(PyType_FromSpecWithBases(&spec, reinterpret_cast<PyObject *>(parent)));
  auto *result = reinterpret_cast<PyTypeObject *>(type.release());
  if (PyModule_AddType(module, result) != 0) throw PythonError{};
  return result;
}

PyTypeObject *add_handle_type(PyObject *module) {
  static PyMemberDef members[] = {
      {"_kept", T_OBJECT, offsetof(HandleObject, kept), 0, nullptr},
      {"_is_constant", T_BOOL, offsetof(HandleObject, is_constant), READONLY, nullptr},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(HandleObject, weak_references), READONLY,
       nullptr},
      {}};
  static PyGetSetDef properties[] = {{"handle", get_handle, nullptr, "The C handle.", nullptr}, {}};
  static PyMethodDef methods[] = {{"_wrap", from_handle, METH_O | METH_CLASS, nullptr}, {}};
  return add_type(
      module, "transom._native.Handle", sizeof(HandleObject), nullptr,
      {slot(Py_tp_new, construct), slot(Py_tp_dealloc, destroy_handle),
       slot(Py_tp_richcompare, compare_handles), slot(Py_nb_bool, is_not_null),
       slot(Py_tp_members, members), slot(Py_tp_getset, properties), slot(Py_tp_methods, methods)});
}

}  // namespace

Ref new_handle(PyTypeObject *type, void *handle) {
  Ref object = Ref::take(type->tp_alloc(type, 0));
  object_of(object.get()).handle = handle;
  return object;
}

Ref new_status(PyTypeObject *type) {
  Ref object = Ref::take(type->tp_alloc(type, 0));
  *status_of(object.get()) = empty_status;
  return object;
}

void update_handle(PyObject *object, void *handle, const Class &of) {
  HandleObject &target = object_of(object);
  if (target.is_constant) return;
  target.handle = handle;
  if (handle == of.null) {
    target.pending = nullptr;
    Py_CLEAR(target.kept);
  }
}

void add_base_classes(PyObject *module) {
  handle_type = add_handle_type(module);
  for (Class *added : classes) {
    std::vector slots{slot(Py_tp_methods, added->methods), slot(Py_tp_getset, added->properties)};
    if (added == &win_class) slots.push_back(slot(Py_bf_getbuffer, export_window));
    if (added == &status_class) {
      slots.push_back(slot(Py_tp_new, construct));
      added->base = add_type(module, added->base_name, sizeof(StatusObject), nullptr, slots);
    } else {
      PyTypeObject *parent = added->parent != nullptr ? added->parent->base : handle_type;
      added->base = add_type(module, added->base_name, 0, parent, slots);
    }
    added->type = added->base;
  }
}

void publish_class(PyObject *module, PyTypeObject *type) {
  auto *object = reinterpret_cast<PyObject *>(type);
  for (Class *published : classes) {
    if (std::strcmp(published->name, type->tp_name) != 0) continue;
    published->type = reinterpret_cast<PyTypeObject *>(Py_NewRef(object));
    // The interpreter takes its fastest path only if a method belongs to the object's exact class.
    for (PyMethodDef *method = published->methods; method->ml_name != nullptr; ++method) {
      if ((method->ml_flags & METH_CLASS) != 0) continue;
      const Ref descriptor = Ref::take(PyDescr_NewMethod(type, method));
      if (PyObject_SetAttrString(object, method->ml_name, descriptor.get()) != 0) {
        throw PythonError{};
      }
    }
    for (const auto &[name, handle] : published->predefined) {
      const Ref constant = new_handle(type, handle);
      object_of(constant.get()).is_constant = true;
      if (PyModule_AddObjectRef(module, name, constant.get()) != 0) throw PythonError{};
    }
    return;
  }
  fail(PyExc_TypeError, "%s has no native base", type->tp_name);
}

}  // namespace transom::python
