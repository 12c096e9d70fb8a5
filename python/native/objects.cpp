#include "objects.hpp"

#include <structmember.h>

#include <map>

#include "arguments.hpp"
#include "requests.hpp"

namespace transom::python {
namespace {

std::vector<const Family *> families;

// What shared handles keep. It outlives the interpreter, since other ranks may still reach it.
auto &kept_by_handle = *new std::map<std::pair<const Family *, void *>, py::object>;

const Family &family_of(py::handle type) {
  for (const Family *candidate : families) {
    if (PyObject_IsSubclass(type.ptr(), candidate->type.ptr()) == 1) return *candidate;
  }
  fail(PyExc_TypeError, "%R is abstract", type.ptr());
}

// Both Comm(other) and Comm(comm=other) make another object for the same handle.
py::object construct(py::handle type, py::handle args, py::handle named) {
  const Family &of = family_of(type);
  py::object made = new_object(type, of, of.null);
  if (Py_SIZE(args.ptr()) == 0 && !named) return made;
  py::list given(py::reinterpret_borrow<py::object>(args));
  if (named) given.attr("extend")(named.attr("values")());
  if (given.size() > 1) fail(PyExc_TypeError, "%R takes one argument at most", type.ptr());
  if (py::len(given) == 0 || given[0].is_none()) return made;
  Object &original = object_of(expect(given[0], of, "the argument"));
  if (of.null == nullptr) {
    object_of(made).status = original.status;
    return made;
  }
  made.attr("_require_kind_of")(given[0]);
  share(original);
  return wrap(type, of, original.handle);
}

PyObject *construct_slot(PyObject *type, PyObject *args, PyObject *named) {
  return guarded([&] { return construct(type, args, named); });
}

void destroy(PyObject *self) {
  Object &object = object_of(self);
  if (object.weak_references != nullptr) PyObject_ClearWeakRefs(self);
  const bool is_only_owner = object.kept != nullptr && !object.is_shared;
  if (is_only_owner && object.family == &family<MPI_Request>) abandon_request(object);
  Py_XDECREF(object.kept);
  Py_XDECREF(object.exported);
  PyTypeObject *type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject *compare(PyObject *self, PyObject *other, int operation) {
  const Object &object = object_of(self);
  if ((operation != Py_EQ && operation != Py_NE) || !is_instance(other, object.family->type)) {
    Py_RETURN_NOTIMPLEMENTED;
  }
  Py_RETURN_RICHCOMPARE(object.handle, object_of(other).handle, operation);
}

int is_not_null(PyObject *self) { return object_of(self).handle != object_of(self).family->null; }

PyObject *get_handle(PyObject *self, void * /*unused*/) {
  share(object_of(self));
  return PyLong_FromVoidPtr(object_of(self).handle);
}

}  // namespace

py::object new_object(py::handle type, const Family &of, void *handle) {
  py::object made = take(PyType_GenericAlloc(reinterpret_cast<PyTypeObject *>(type.ptr()), 0));
  Object &object = object_of(made);
  object.family = &of;
  object.status = empty_status;
  object.handle = of.null == nullptr ? &object.status : handle;
  return made;
}

py::object wrap(py::handle type, const Family &of, void *handle) {
  py::object made = new_object(type, of, handle);
  object_of(made).is_shared = true;
  if (const auto found = kept_by_handle.find({&of, handle}); found != kept_by_handle.end()) {
    object_of(made).kept = found->second.inc_ref().ptr();
  }
  return made;
}

void share(Object &object) {
  if (std::exchange(object.is_shared, true) || object.kept == nullptr) return;
  kept_by_handle[{object.family, object.handle}] = py::reinterpret_borrow<py::object>(object.kept);
}

Updated::Updated(py::handle object) : handle(object_of(object).handle), object_(object_of(object)) {
  if (!object_.is_shared && object_.family == &family<MPI_Request>) return;
  auto entry = kept_by_handle.extract({object_.family, handle});
  if (entry) shared_ = std::move(entry.mapped());
}

Updated::~Updated() {
  if (!object_.is_constant) object_.handle = handle;
  if (object_.handle == object_.family->null) {
    object_.loans = nullptr;
    Py_CLEAR(object_.kept);
  } else if (shared_) {
    kept_by_handle[{object_.family, object_.handle}] = std::move(shared_);
  }
}

int export_window(PyObject *self, Py_buffer *view, int flags) {
  PyObject *memory = PyObject_CallMethod(self, "tomemory", nullptr);
  if (memory == nullptr) return -1;
  Py_XSETREF(object_of(self).exported, memory);  // NumPy may hold the window, and not the view
  return PyObject_GetBuffer(memory, view, flags);
}

py::handle add_class(py::module_ &module, const char *qualified_name, py::handle base,
                     std::vector<PyType_Slot> slots, Family *begun) {
  static PyMemberDef members[] = {
      {"_kept", T_OBJECT, offsetof(Object, kept), 0, nullptr},
      {"_is_constant", T_BOOL, offsetof(Object, is_constant), READONLY, nullptr},
      {"__weaklistoffset__", T_PYSSIZET, offsetof(Object, weak_references), READONLY, nullptr},
      {}};
  if (!base) slots.push_back({Py_tp_members, members});
  slots.push_back({Py_tp_new, reinterpret_cast<void *>(construct_slot)});
  slots.push_back({Py_tp_dealloc, reinterpret_cast<void *>(destroy)});
  slots.push_back({});
  constexpr unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE;
  PyType_Spec spec{qualified_name, sizeof(Object), 0, flags, slots.data()};
  const py::handle type = take(PyType_FromSpecWithBases(&spec, base.ptr())).release();
  module.attr(type.attr("__name__")) = type;
  if (begun != nullptr) {
    type.attr("_family") = begun->type = type;
    families.push_back(begun);
  }
  return type;
}

py::handle add_handle_class(py::module_ &module) {
  static PyGetSetDef properties[] = {{"handle", get_handle, nullptr, "The C handle.", nullptr}, {}};
  module.def("make_null", [](py::handle self) {
    Updated updated(expect(self, family_of(py::type::handle_of(self)), "self"));
    updated.handle = object_of(self).family->null;
  });
  module.def("wrap", [](const py::type &type, py::handle handle) {
    return wrap(type, family_of(type), to<void *>(handle, "handle"));
  });
  return add_class(module, "transom._native.Handle", nullptr,
                   {{Py_tp_richcompare, reinterpret_cast<void *>(compare)},
                    {Py_nb_bool, reinterpret_cast<void *>(is_not_null)},
                    {Py_tp_getset, properties}},
                   nullptr);
}

}  // namespace transom::python
