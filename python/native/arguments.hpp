#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "objects.hpp"

// Turns Python's arguments into C's, and C's results into Python's. Each error names the argument.
namespace transom::python {

struct Signature {
  const char *function;
  Py_ssize_t required;
  const char *const *names;
};

void bind_keywords(const Signature &signature, PyObject *const *args, Py_ssize_t count,
                   PyObject *keywords, std::span<PyObject *> bound);

// Sorts the arguments of a timed call by parameter. One that was left out becomes None.
template <Py_ssize_t Size>
[[gnu::always_inline]] inline auto bind(const Signature &signature, PyObject *const *args,
                                        Py_ssize_t count, PyObject *keywords) {
  std::array<PyObject *, Size> bound;
  if (keywords != nullptr || count < signature.required || count > Size) [[unlikely]] {
    bind_keywords(signature, args, count, keywords, bound);
  } else {
    for (Py_ssize_t i = 0; i < Size; ++i) bound[i] = i < count ? args[i] : Py_None;
  }
  return bound;
}

inline py::handle expect(py::handle object, const Family &of, const char *name) {
  if (is_instance(object, of.type)) return object;
  fail(PyExc_TypeError, "%s: expected MPI.%S, not %s", name,
       py::object(of.type.attr("__name__")).ptr(), Py_TYPE(object.ptr())->tp_name);
}

// For handles and statuses. The other types follow.
template <class Value>
Value to(py::handle object, const char *name) {
  return static_cast<Value>(object_of(expect(object, family<Value>, name)).handle);
}

using RankRange = std::array<int, 3>;

// clang-format off
template <> bool to(py::handle object, const char *name);
template <> void *to(py::handle object, const char *name);
template <> std::string to(py::handle object, const char *name);
template <> RankRange to(py::handle object, const char *name);
// clang-format on

std::int64_t to_any_integer(py::handle object, const char *name, int bits);

// Reading an int of one digit in place takes a tenth of the instructions of CPython's function.
template <std::signed_integral Value>
[[gnu::always_inline]] inline Value to(py::handle object, const char *name) {
  auto *const number = reinterpret_cast<PyLongObject *>(object.ptr());
#if PY_VERSION_HEX >= 0x030c0000
  if (PyLong_CheckExact(object.ptr()) && PyUnstable_Long_IsCompact(number))
    return PyUnstable_Long_CompactValue(number);
#else
  if (PyLong_CheckExact(object.ptr()) && std::abs(Py_SIZE(number)) <= 1)
    return Py_SIZE(number) * number->ob_digit[0];
#endif
  return to_any_integer(object, name, 8 * sizeof(Value));
}

// A tuple of the items, which stays as it is whatever other threads do.
inline py::tuple to_tuple(py::handle object, const char *name) {
  return take(PySequence_Tuple(object.ptr()), name);
}

// Copies a NumPy array of 64-bit integers, and tells whether the object is one.
bool copy_integers(py::handle object, std::vector<std::int64_t> &integers);

// Each item is converted as an `Item`. A negative size allows any.
template <class Element, class Item = Element>
std::vector<Element> to_vector(py::handle object, const char *name, std::int64_t size = -1) {
  std::vector<Element> elements;
  bool is_copied = false;
  if constexpr (std::is_same_v<Item, std::int64_t>) is_copied = copy_integers(object, elements);
  if (!is_copied) {
    const py::tuple items = to_tuple(object, name);
    elements.reserve(items.size());
    for (const py::handle item : items) elements.push_back(to<Item>(item, name));
  }
  if (size >= 0 && std::ssize(elements) != size) {
    fail(PyExc_ValueError, "%s: expected %ld items, not %zu", name, size, elements.size());
  }
  elements.reserve(1);  // libraries refuse a null array even if it is empty
  return elements;
}

// The weights of a graph's edges: a sequence, None, MPI.UNWEIGHTED or MPI.WEIGHTS_EMPTY.
const int *to_weights(py::handle object, const char *name, std::int64_t size,
                      std::vector<int> &storage);

// MPI may have cut a long name in the middle of a character.
inline py::object from_text(const char *text) {
  return take(PyUnicode_DecodeUTF8(text, std::ssize(std::string_view(text)), "replace"));
}

// The first `count` elements, or None if that is MPI_UNDEFINED.
template <class Element>
py::object to_list(const std::vector<Element> &elements, std::int64_t count) {
  if (count == MPI_UNDEFINED) return py::none();
  py::list list;
  for (const Element element : std::span(elements).first(count)) {
    if constexpr (std::is_pointer_v<Element>) {
      list.append(new_object(family<Element>.type, family<Element>, element));
    } else {
      list.append(element);
    }
  }
  return list;
}

}  // namespace transom::python
