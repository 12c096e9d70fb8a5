#include "memory.hpp"

#include <structmember.h>

namespace transom::python {
namespace {

MemoryObject &memory_of(PyObject *self) { return *reinterpret_cast<MemoryObject *>(self); }

PyObject *construct(PyTypeObject *type, PyObject *args, PyObject * /*keywords*/) {
  unsigned long address = 0;
  Py_ssize_t size = 0;
  int is_readonly = 0;
  PyObject *owner = nullptr;
  if (PyArg_ParseTuple(args, "knpO", &address, &size, &is_readonly, &owner) == 0) return nullptr;
  PyObject *self = type->tp_alloc(type, 0);
  if (self == nullptr) return nullptr;
  MemoryObject &memory = memory_of(self);
  memory.address = reinterpret_cast<char *>(address);
  memory.size = size;
  memory.owner = Py_NewRef(owner);
  memory.is_readonly = is_readonly != 0;
  return self;
}

void destroy(PyObject *self) {
  Py_XDECREF(memory_of(self).owner);
  PyTypeObject *type = Py_TYPE(self);
  type->tp_free(self);
  Py_DECREF(type);
}

void drop_owner_if_unused(MemoryObject &memory) {
  if (memory.is_released && memory.exports == 0) Py_CLEAR(memory.owner);
}

int begin_export(PyObject *self, Py_buffer *view, int flags) {
  MemoryObject &memory = memory_of(self);
  const int result = PyBuffer_FillInfo(view, self, memory.address, memory.size,
                                       static_cast<int>(memory.is_readonly), flags);
  if (result == 0) ++memory.exports;
  return result;
}

void end_export(PyObject *self, Py_buffer * /*view*/) {
  --memory_of(self).exports;
  drop_owner_if_unused(memory_of(self));
}

PyObject *release(PyObject *self, PyObject * /*unused*/) {
  MemoryObject &memory = memory_of(self);
  memory.address = nullptr;
  memory.size = 0;
  memory.is_readonly = false;
  memory.is_released = true;
  drop_owner_if_unused(memory);
  Py_RETURN_NONE;
}

}  // namespace

PyTypeObject *memory_type = nullptr;

void add_memory_type(PyObject *module) {
  static PyMemberDef members[] = {
      {"address", T_ULONG, offsetof(MemoryObject, address), READONLY, "Of the first byte."},
      {"nbytes", T_PYSSIZET, offsetof(MemoryObject, size), READONLY, "The length in bytes."},
      {"readonly", T_BOOL, offsetof(MemoryObject, is_readonly), READONLY, nullptr},
      {"_owner", T_OBJECT, offsetof(MemoryObject, owner), READONLY, nullptr},
      {}};
  static PyMethodDef methods[] = {
      {"release", release, METH_NOARGS,
       "release($self, /)\n--\n\nEmpties the buffer. Views made earlier stay valid."},
      {}};
  PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void *>(construct)},
                         {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
                         {Py_bf_getbuffer, reinterpret_cast<void *>(begin_export)},
                         {Py_bf_releasebuffer, reinterpret_cast<void *>(end_export)},
                         {Py_tp_members, members},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{"transom._native.Memory", sizeof(MemoryObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  memory_type = reinterpret_cast<PyTypeObject *>(Ref::take(PyType_FromSpec(&spec)).release());
  if (PyModule_AddType(module, memory_type) != 0) throw PythonError{};
}

}  // namespace transom::python
