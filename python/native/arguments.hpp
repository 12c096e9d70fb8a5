#pragma once

#include <array>
#include <initializer_list>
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

// Sorts the arguments of a vectorcall by parameter. One that was left out becomes None.
template <size_t Size>
[[gnu::always_inline]] inline void bind(const Signature &signature, PyObject *const *args,
                                        Py_ssize_t count, PyObject *keywords,
                                        std::array<PyObject *, Size> &bound) {
  if (keywords != nullptr || count < signature.required || count > std::ssize(bound)) [[unlikely]] {
    bind_keywords(signature, args, count, keywords, bound);
    return;
  }
  for (Py_ssize_t i = 0; i < std::ssize(bound); ++i) bound[i] = i < count ? args[i] : Py_None;
}

std::int64_t to_int64(PyObject *object, const char *name);
int to_int(PyObject *object, const char *name);
int to_logical(PyObject *object, const char *name);
void *to_pointer(PyObject *object, const char *name);
const char *to_text(PyObject *object, const char *name);

// Returns the object, which is an instance of the class.
PyObject *expect(PyObject *object, const Class &of, const char *name);

// None is MPI_STATUS_IGNORE.
MPI_Status *to_optional_status(PyObject *object, const char *name);

// A tuple of the items, which stays as it is whatever other threads do.
Ref to_tuple(PyObject *object, const char *name);
std::span<PyObject *const> items_of(const Ref &tuple);

template <typename Element>
class Array {
 public:
  Array() = default;
  explicit Array(std::int64_t size);
  Array(PyObject *sequence, const char *name);

  // Never null, since libraries refuse a null array even if it is empty.
  Element *data() { return elements_.empty() ? &spare_ : elements_.data(); }
  std::int64_t size() const { return static_cast<std::int64_t>(elements_.size()); }
  Element &operator[](std::int64_t index) { return elements_[index]; }
  void expect_size(std::int64_t expected, const char *name) const;
  Ref to_list(std::int64_t count) const;
  Ref to_list() const { return to_list(size()); }

 private:
  std::vector<Element> elements_;
  Element spare_{};
};

struct RankRange {
  int first_last_stride[3];
};

extern template class Array<int>;
extern template class Array<std::int64_t>;
extern template class Array<MPI_Datatype>;
extern template class Array<RankRange>;

// The weights of a graph's edges: a sequence, or None for MPI_UNWEIGHTED.
class Weights {
 public:
  Weights(PyObject *object, const char *name);
  const int *data();

 private:
  Array<int> weights_;
  bool is_weighted_;
};

Ref from_integer(std::int64_t value);
Ref from_logical(int value);
Ref from_text(const std::string &terminated);
Ref tuple_of(std::initializer_list<PyObject *> items);

// The closure of a property holds the methods that read and write it.
using Method = PyObject *(PyObject *self, PyObject *const *args, Py_ssize_t count,
                          PyObject *keywords);
struct Accessors {
  Method *get;
  Method *set;
};
PyObject *get_property(PyObject *self, void *accessors);
int set_property(PyObject *self, PyObject *value, void *accessors);

inline PyCFunction as_function(Method *method) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(method));
}

}  // namespace transom::python
