#include "arguments.hpp"

#include <algorithm>
#include <cstring>

#include "bytes.hpp"

namespace transom::python {

void bind_keywords(const Signature &signature, PyObject *const *args, Py_ssize_t count,
                   PyObject *keywords, std::span<PyObject *> bound) {
  const auto &[function, required, names] = signature;
  const auto size = std::ssize(bound);
  if (count > size) {
    fail(PyExc_TypeError, "%s() takes at most %zd arguments (%zd given)", function, size, count);
  }
  for (Py_ssize_t i = 0; i < size; ++i) bound[i] = i < count ? args[i] : nullptr;
  for (Py_ssize_t k = 0; keywords != nullptr && k < PyTuple_GET_SIZE(keywords); ++k) {
    PyObject *key = PyTuple_GET_ITEM(keywords, k);
    const char *text = PyUnicode_AsUTF8(key);
    if (text == nullptr) throw py::error_already_set();
    Py_ssize_t i = 0;
    while (i < size && std::strcmp(text, names[i]) != 0) ++i;
    if (i == size || bound[i] != nullptr) {
      const char *fault = i == size ? "an unexpected keyword" : "multiple values for";
      fail(PyExc_TypeError, "%s() got %s argument %R", function, fault, key);
    }
    bound[i] = args[count + k];
  }
  for (Py_ssize_t i = 0; i < size; ++i) {
    if (bound[i] != nullptr) continue;
    if (i < required) fail(PyExc_TypeError, "%s() needs the argument '%s'", function, names[i]);
    bound[i] = Py_None;
  }
}

std::int64_t to_any_integer(py::handle object, const char *name, int bits) {
  int overflow = 0;
  const long value = PyLong_AsLongAndOverflow(object.ptr(), &overflow);
  if (value == -1 && PyErr_Occurred() != nullptr) blame(name);
  if (overflow == 0 && (bits == 64 || std::in_range<int>(value))) return value;
  fail(PyExc_OverflowError, "%s: %S does not fit in %d bits", name, object.ptr(), bits);
}

template <>
bool to(py::handle object, const char *name) {
  const int value = PyObject_IsTrue(object.ptr());
  if (value < 0) blame(name);
  return value != 0;
}

template <>
void *to(py::handle object, const char *name) {
  void *pointer = PyLong_AsVoidPtr(take(PyNumber_Index(object.ptr())).ptr());
  if (PyErr_Occurred() != nullptr) blame(name);
  return pointer;
}

// A path is a string too, and is encoded as the operating system's calls would.
template <>
std::string to(py::handle object, const char *name) {
  PyObject *encoded = nullptr;
  if (PyUnicode_FSConverter(object.ptr(), static_cast<void *>(&encoded)) == 0) blame(name);
  return py::reinterpret_steal<py::bytes>(encoded);
}

template <>
RankRange to(py::handle object, const char *name) {
  const std::vector<int> range = to_vector<int>(object, name, 3);
  return {range[0], range[1], range[2]};
}

bool copy_integers(py::handle object, std::vector<std::int64_t> &integers) {
  Bytes bytes;
  const std::int64_t count = bytes.acquire_array(object, Access::read);
  if (count < 0 || bytes.code != 'l' || py::detail::array_proxy(object.ptr())->nd != 1)
    return false;
  integers.resize(count);
  std::memcpy(integers.data(), bytes.address, bytes.size);
  return true;
}

const int *to_weights(py::handle object, const char *name, std::int64_t size,
                      std::vector<int> &storage) {
  void *special = PyLong_Check(object.ptr()) ? to<void *>(object, name) : nullptr;
  if (object.is_none() || special == MPI_UNWEIGHTED) return MPI_UNWEIGHTED;
  if (special != nullptr && special != MPI_WEIGHTS_EMPTY) {
    fail(PyExc_ValueError, "%s: expected a sequence, UNWEIGHTED or WEIGHTS_EMPTY", name);
  }
  storage = to_vector<int>(special != nullptr ? py::tuple() : object, name, size);
  return storage.empty() ? MPI_WEIGHTS_EMPTY : storage.data();
}

}  // namespace transom::python
