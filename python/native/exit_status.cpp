#include "exit_status.hpp"

#include "errors.hpp"

namespace transom::python {
namespace {

int status = 0;

// As _Py_HandleSystemExit and the kernel have it.
int status_for(PyObject *code) {
  if (code == Py_None) return 0;
  if (!PyLong_Check(code)) return 1;
  int overflow = 0;
  constexpr long status_mask = 0xff;
  return static_cast<int>(PyLong_AsLongAndOverflow(code, &overflow) & status_mask);
}

PyObject *&code_of(PyObject *exception) {
  return reinterpret_cast<PySystemExitObject *>(exception)->code;
}

// Whoever catches the exception has a frame. The interpreter, which reads the code to exit, has
// none.
PyObject *get_code(PyObject *exception, void * /*unused*/) {
  PyObject *code = code_of(exception) != nullptr ? code_of(exception) : Py_None;
  if (PyEval_GetFrame() == nullptr) status = status_for(code);
  return Py_NewRef(code);
}

int set_code(PyObject *exception, PyObject *code, void * /*unused*/) {
  Py_XSETREF(code_of(exception), Py_XNewRef(code));
  return 0;
}

void replace_code_attribute() {
  static PyGetSetDef property{"code", get_code, set_code, "exception code", nullptr};
  auto *type = reinterpret_cast<PyTypeObject *>(PyExc_SystemExit);
#if PY_VERSION_HEX >= 0x030c0000
  const Ref attributes = Ref::take(PyType_GetDict(type));
#else
  const Ref attributes = Ref::share(type->tp_dict);
#endif
  const Ref descriptor = Ref::take(PyDescr_NewGetSet(type, &property));
  if (PyDict_SetItemString(attributes.get(), "code", descriptor.get()) != 0) throw PythonError{};
  PyType_ClearCache();
}

#if PY_VERSION_HEX < 0x030c0000
_PyCFunctionFast lazy_exit = nullptr;

PyObject *eager_exit(PyObject *module, PyObject *const *args, Py_ssize_t count) {
  lazy_exit(module, args, count);
  PyObject *type = nullptr;
  PyObject *value = nullptr;
  PyObject *traceback = nullptr;
  PyErr_Fetch(&type, &value, &traceback);
  PyErr_NormalizeException(&type, &value, &traceback);
  PyErr_Restore(type, value, traceback);
  return nullptr;
}

// Before 3.12, sys.exit makes no exception object unless a handler needs one. The function is
// changed in place, since the program may have imported it by name already.
void make_exit_eager() {
  PyObject *exit = PySys_GetObject("exit");
  if (exit == nullptr || !PyCFunction_CheckExact(exit)) return;
  PyMethodDef *&definition = reinterpret_cast<PyCFunctionObject *>(exit)->m_ml;
  if (lazy_exit != nullptr || definition->ml_flags != METH_FASTCALL) return;
  static PyMethodDef eager = *definition;
  lazy_exit = reinterpret_cast<_PyCFunctionFast>(reinterpret_cast<void *>(eager.ml_meth));
  eager.ml_meth = reinterpret_cast<PyCFunction>(reinterpret_cast<void *>(eager_exit));
  definition = &eager;
}
#endif

}  // namespace

void watch_exit_status() {
  replace_code_attribute();
#if PY_VERSION_HEX < 0x030c0000
  make_exit_eager();
#endif
}

int exit_status() { return status; }

}  // namespace transom::python
