#include "errors.hpp"

#include <dlfcn.h>

#include "arguments.hpp"
#include "exit.hpp"

namespace transom::python {

void blame(const char *argument) {
  py::error_already_set error;
  // Other classes may not be constructible from one message.
  for (PyObject *known : {PyExc_TypeError, PyExc_ValueError, PyExc_BufferError}) {
    if (error.matches(known)) fail(known, "%s: %S", argument, error.value().ptr());
  }
  throw std::move(error);
}

void fail_with_code(int error_code) {
  // A library remembers the details of its last few errors only, so this asks at once.
  char text[MPI_MAX_ERROR_STRING + 1] = "";
  int length = 0;
  MPI_Error_string(error_code, text, &length);
  PyErr_SetObject(exception_class.ptr(), exception_class(error_code, from_text(text)).ptr());
  throw py::error_already_set();
}

int call_back(const std::function<void()> &body) {
  if (has_interpreter_ended()) return MPI_SUCCESS;
  const py::gil_scoped_acquire gil;
  try {
    body();
    return MPI_SUCCESS;
  } catch (const py::error_already_set &error) {
    PyErr_Display(error.type().ptr(), error.value().ptr(), error.trace().ptr());
    return error.matches(exception_class) ? int{py::int_(error.value())} : MPI_ERR_OTHER;
  }
}

bool is_transom() { return dlsym(RTLD_DEFAULT, "MPIX_Set_wait_hook") != nullptr; }

void *find_extension(const char *name) {
  void *function = dlsym(RTLD_DEFAULT, name);
  if (function == nullptr) fail(PyExc_NotImplementedError, "this MPI library lacks %s", name);
  return function;
}

}  // namespace transom::python
