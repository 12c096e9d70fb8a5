#include "arguments.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "numpy_array.hpp"

namespace transom::python {
namespace {

void convert(PyObject *item, const char *name, int &element) {
  // NumPy's booleans are not integers.
  const bool is_numpy_bool = std::strncmp(Py_TYPE(item)->tp_name, "numpy.bool", 10) == 0;
  element = is_numpy_bool ? to_logical(item, name) : to_int(item, name);
}

void convert(PyObject *item, const char *name, std::int64_t &element) {
  element = to_int64(item, name);
}

void convert(PyObject *item, const char *name, MPI_Datatype &element) {
  element = handle_of<MPI_Datatype>(expect(item, datatype_class, name));
}

void convert(PyObject *item, const char *name, RankRange &element) {
  Array<int> range(item, name);
  range.expect_size(3, name);
  std::copy_n(range.data(), 3, element.first_last_stride);
}

Ref to_object(std::int64_t element) { return from_integer(element); }
Ref to_object(MPI_Datatype element) { return new_handle(datatype_class.type, element); }
Ref to_object(const RankRange &element) {
  const auto &[first, last, stride] = element.first_last_stride;
  return Ref::take(Py_BuildValue("iii", first, last, stride));
}

}  // namespace

void bind_keywords(const Signature &signature, PyObject *const *args, Py_ssize_t count,
                   PyObject *keywords, std::span<PyObject *> bound) {
  const auto size = std::ssize(bound);
  if (count > size) {
    fail(PyExc_TypeError, "%s() takes at most %zd arguments (%zd given)", signature.function, size,
         count);
  }
  for (Py_ssize_t i = 0; i < size; ++i) bound[i] = i < count ? args[i] : nullptr;
  for (Py_ssize_t k = 0; keywords != nullptr && k < PyTuple_GET_SIZE(keywords); ++k) {
    PyObject *keyword = PyTuple_GET_ITEM(keywords, k);
    const char *text = PyUnicode_AsUTF8(keyword);
    if (text == nullptr) throw PythonError{};
    Py_ssize_t i = 0;
    while (i < size && std::strcmp(text, signature.names[i]) != 0) ++i;
    if (i == size) {
      fail(PyExc_TypeError, "%s() got an unexpected keyword argument %R", signature.function,
           keyword);
    }
    if (bound[i] != nullptr) {
      fail(PyExc_TypeError, "%s() got multiple values for argument %R", signature.function,
           keyword);
    }
    bound[i] = args[count + k];
  }
  for (Py_ssize_t i = 0; i < size; ++i) {
    if (bound[i] != nullptr) continue;
    if (i < signature.required) {
      fail(PyExc_TypeError, "%s() needs the argument '%s'", signature.function, signature.names[i]);
    }
    bound[i] = Py_None;
  }
}

std::int64_t to_int64(PyObject *object, const char *name) {
  int overflow = 0;
  const long value = PyLong_AsLongAndOverflow(object, &overflow);
  if (value == -1) [[unlikely]] {
    if (overflow != 0) fail(PyExc_OverflowError, "%s: %S does not fit in 64 bits", name, object);
    if (PyErr_Occurred() != nullptr) blame(name);
  }
  return value;
}

int to_int(PyObject *object, const char *name) {
  const std::int64_t value = to_int64(object, name);
  if (!std::in_range<int>(value)) [[unlikely]] {
    fail(PyExc_OverflowError, "%s: %ld does not fit in 32 bits", name, value);
  }
  return static_cast<int>(value);
}

int to_logical(PyObject *object, const char *name) {
  const int value = PyObject_IsTrue(object);
  if (value < 0) blame(name);
  return value;
}

void *to_pointer(PyObject *object, const char *name) {
  const Ref index = Ref::take(PyNumber_Index(object));
  void *pointer = PyLong_AsVoidPtr(index.get());
  if (PyErr_Occurred() != nullptr) blame(name);
  return pointer;
}

const char *to_text(PyObject *object, const char *name) {
  const char *text = nullptr;
  if (PyArg_Parse(object, PyBytes_Check(object) ? "y" : "s", &text) == 0) blame(name);
  return text;
}

PyObject *expect(PyObject *object, const Class &of, const char *name) {
  if (!is_instance(object, of)) [[unlikely]] {
    fail(PyExc_TypeError, "%s: expected MPI.%s, not %s", name, of.name, Py_TYPE(object)->tp_name);
  }
  return object;
}

MPI_Status *to_optional_status(PyObject *object, const char *name) {
  return object == Py_None ? MPI_STATUS_IGNORE : status_of(expect(object, status_class, name));
}

Ref to_tuple(PyObject *object, const char *name) {
  PyObject *tuple = PySequence_Tuple(object);
  if (tuple == nullptr) blame(name);
  return Ref::take(tuple);
}

std::span<PyObject *const> items_of(const Ref &tuple) {
  return {PySequence_Fast_ITEMS(tuple.get()), static_cast<size_t>(PyTuple_GET_SIZE(tuple.get()))};
}

template <typename Element>
Array<Element>::Array(std::int64_t size) : elements_(std::max<std::int64_t>(size, 0)) {}

template <typename Element>
Array<Element>::Array(PyObject *sequence, const char *name) {
  if constexpr (std::is_same_v<Element, std::int64_t>) {
    const NumpyArray *array = as_plain_array(sequence);
    if (array != nullptr && array->rank == 1 && array->dtype->code == 'l') {
      elements_.resize(array->shape[0]);
      std::memcpy(data(), array->data, elements_.size() * sizeof(Element));
      return;
    }
  }
  const Ref tuple = to_tuple(sequence, name);
  elements_.resize(items_of(tuple).size());
  for (size_t i = 0; i < elements_.size(); ++i) convert(items_of(tuple)[i], name, elements_[i]);
}

template <typename Element>
void Array<Element>::expect_size(std::int64_t expected, const char *name) const {
  if (size() != expected) {
    fail(PyExc_ValueError, "%s: expected %ld items, not %ld", name, expected, size());
  }
}

template <typename Element>
Ref Array<Element>::to_list(std::int64_t count) const {
  if (count == MPI_UNDEFINED) return Ref::share(Py_None);
  Ref list = Ref::take(PyList_New(count));
  for (std::int64_t i = 0; i < count; ++i) {
    PyList_SET_ITEM(list.get(), i, to_object(elements_[i]).release());
  }
  return list;
}

template class Array<int>;
template class Array<std::int64_t>;
template class Array<MPI_Datatype>;
template class Array<RankRange>;

Weights::Weights(PyObject *object, const char *name) : is_weighted_(object != Py_None) {
  if (is_weighted_) weights_ = Array<int>(object, name);
}

const int *Weights::data() {
  if (!is_weighted_) return MPI_UNWEIGHTED;
  return weights_.size() == 0 ? MPI_WEIGHTS_EMPTY : weights_.data();
}

Ref from_integer(std::int64_t value) { return Ref::take(PyLong_FromLong(value)); }

Ref from_logical(int value) { return Ref::share(value != 0 ? Py_True : Py_False); }

Ref from_text(const std::string &terminated) {
  const auto size = static_cast<Py_ssize_t>(std::strlen(terminated.c_str()));
  // MPI may have cut a long name in the middle of a character.
  return Ref::take(PyUnicode_DecodeUTF8(terminated.c_str(), size, "replace"));
}

Ref tuple_of(std::initializer_list<PyObject *> items) {
  Ref tuple = Ref::take(PyTuple_New(std::ssize(items)));
  Py_ssize_t i = 0;
  for (PyObject *item : items) {
    PyTuple_SET_ITEM(tuple.get(), i, Py_NewRef(item != nullptr ? item : Py_None));
    ++i;
  }
  return tuple;
}

PyObject *get_property(PyObject *self, void *accessors) {
  return static_cast<Accessors *>(accessors)->get(self, nullptr, 0, nullptr);
}

int set_property(PyObject *self, PyObject *value, void *accessors) {
  if (value == nullptr) {
    PyErr_SetString(PyExc_AttributeError, "this attribute cannot be deleted");
    return -1;
  }
  PyObject *result = static_cast<Accessors *>(accessors)->set(self, &value, 1, nullptr);
  if (result == nullptr) return -1;
  Py_DECREF(result);
  return 0;
}

}  // namespace transom::python
