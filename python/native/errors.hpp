#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <mpi.h>

#include <utility>

namespace transom::python {

// Thrown once Python's error indicator is set.
struct PythonError {};

// The format is that of PyUnicode_FromFormat.
[[noreturn, gnu::cold]] void fail(PyObject *exception, const char *format, ...);

// Raises the pending exception again, with the name of the argument in front of its message.
[[noreturn, gnu::cold]] void blame(const char *argument);

[[noreturn, gnu::cold]] void fail_with_code(int error_code);

inline void check(int error_code) {
  if (error_code != MPI_SUCCESS) [[unlikely]] {
    fail_with_code(error_code);
  }
}

// Call this from a catch block. It sets Python's error indicator and returns null.
[[gnu::cold]] PyObject *translate_exception() noexcept;

// An owned reference, or null.
class Ref {
 public:
  Ref() = default;
  Ref(Ref &&other) noexcept : object_(other.release()) {}
  Ref &operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }

  // Takes the result of a Python call, which is null if that call raised.
  static Ref take(PyObject *object) {
    if (object == nullptr) throw PythonError{};
    return Ref(object);
  }
  static Ref share(PyObject *object) { return Ref(Py_XNewRef(object)); }

  PyObject *get() const { return object_; }
  PyObject *release() { return std::exchange(object_, nullptr); }

 private:
  explicit Ref(PyObject *object) : object_(object) {}
  PyObject *object_ = nullptr;
};

// A capsule that owns the value.
template <typename Value>
Ref own(Value *value) {
  PyObject *capsule = PyCapsule_New(value, nullptr, [](PyObject *self) {
    delete static_cast<Value *>(PyCapsule_GetPointer(self, nullptr));
  });
  if (capsule == nullptr) delete value;
  return Ref::take(capsule);
}

// Looks up a name in a module of the package, such as "transom.MPI._exception".
Ref import_name(const char *module, const char *name);

// Finds an MPIX_ function, which another MPI's library may lack.
void *find_extension(const char *name);

}  // namespace transom::python
