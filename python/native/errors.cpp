#include "errors.hpp"

#include <dlfcn.h>

#include <cstdarg>
#include <exception>
#include <stdexcept>

namespace transom::python {

void fail(PyObject *exception, const char *format, ...) {
  va_list values;
  va_start(values, format);
  PyErr_FormatV(exception, format, values);
  va_end(values);
  throw PythonError{};
}

void blame(const char *argument) {
  // Other classes may not be constructible from one message.
  for (PyObject *known : {PyExc_TypeError, PyExc_ValueError, PyExc_BufferError}) {
    if (!PyErr_ExceptionMatches(known)) continue;
    PyObject *type = nullptr;
    PyObject *value = nullptr;
    PyObject *traceback = nullptr;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    const Ref cause = Ref::take(value);
    Py_DECREF(type);
    Py_XDECREF(traceback);
    fail(known, "%s: %S", argument, cause.get());
  }
  throw PythonError{};
}

void fail_with_code(int error_code) {
  // A library remembers the details of its last few errors only, so this asks at once.
  char text[MPI_MAX_ERROR_STRING + 1] = "";
  int length = 0;
  MPI_Error_string(error_code, text, &length);
  const Ref explanation = Ref::take(PyUnicode_DecodeUTF8(text, length, "replace"));
  const Ref type = import_name("transom.MPI._exception", "Exception");
  const Ref error =
      Ref::take(PyObject_CallFunction(type.get(), "iO", error_code, explanation.get()));
  PyErr_SetObject(type.get(), error.get());
  throw PythonError{};
}

PyObject *translate_exception() noexcept {
  try {
    throw;
  } catch (const PythonError &) {
    return nullptr;
  } catch (const std::bad_alloc &) {
    return PyErr_NoMemory();
  } catch (const std::length_error &) {
    return PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
    return nullptr;
  }
}

Ref import_name(const char *module, const char *name) {
  return Ref::take(PyObject_GetAttrString(Ref::take(PyImport_ImportModule(module)).get(), name));
}

void *find_extension(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  if (function == nullptr) fail(PyExc_NotImplementedError, "this MPI library lacks %s", name);
  return function;
}

}  // namespace transom::python
