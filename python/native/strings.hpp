#pragma once

#include "arguments.hpp"

// The command lines of spawned programs, as the arrays that C takes.
namespace transom::python {

// A sequence of strings, which ends with a null pointer.
class Strings {
 public:
  Strings(py::handle object, const char *name) {
    if (py::isinstance<py::str>(object) || py::isinstance<py::bytes>(object)) {
      fail(PyExc_TypeError, "%s: expected a sequence of strings, not one string", name);
    }
    if (!object.is_none()) texts_ = to_vector<std::string>(object, name);
    for (std::string &text : texts_) pointers_.push_back(text.data());
    pointers_.push_back(nullptr);
  }
  Strings(Strings &&) = default;

  char **data() { return pointers_.data(); }

 private:
  std::vector<std::string> texts_;
  std::vector<char *> pointers_;
};

class StringLists {
 public:
  StringLists(py::handle object, const char *name) {
    for (const py::handle list : to_tuple(object, name)) lists_.emplace_back(list, name);
    for (Strings &list : lists_) pointers_.push_back(list.data());
  }

  char ***data() { return pointers_.data(); }

 private:
  std::vector<Strings> lists_;
  std::vector<char **> pointers_;
};

}  // namespace transom::python
