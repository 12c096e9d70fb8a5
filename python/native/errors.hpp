#pragma once

#include <mpi.h>
#include <pybind11/pybind11.h>

#include <functional>
#include <utility>

namespace transom::python {

namespace py = pybind11;

inline py::handle exception_class;

// The format is that of PyUnicode_FromFormat.
template <class... Values>
[[noreturn, gnu::cold]] void fail(PyObject *exception, const char *format, Values... values) {
  PyErr_Format(exception, format, values...);
  throw py::error_already_set();
}

// Raises the pending exception again, with the name of the argument in front of its message.
[[noreturn, gnu::cold]] void blame(const char *argument);

[[noreturn, gnu::cold]] void fail_with_code(int error_code);

inline void check(int error_code) {
  if (error_code != MPI_SUCCESS) fail_with_code(error_code);
}

// Owns the result of a CPython function, which is null if that raised, perhaps over an argument.
inline py::object take(PyObject *result, const char *argument = nullptr) {
  if (result == nullptr && argument != nullptr) blame(argument);
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// Runs the body of a function that CPython calls without pybind11, as it does the timed ones.
template <class Body>
[[gnu::always_inline]] inline PyObject *guarded(Body body) try {
  return body().release().ptr();
} catch (...) {
  py::detail::translate_exception(std::current_exception());
  return nullptr;
}

// Runs Python code for MPI, on any thread. An exception is printed, and becomes the error code.
int call_back(const std::function<void()> &body);

// Whether the library is this project's, and not another of the standard ABI.
bool is_transom();

// Finds an MPIX_ function, which another MPI's library may lack.
void *find_extension(const char *name);

}  // namespace transom::python
