#include "stubs/strings.hpp"

#include <mpi.h>

#include <algorithm>
#include <string_view>

namespace transom::fortran {

CString::CString(Characters text, Trim trim) {
  std::string_view view(text.data, text.length);
  while (view.ends_with(' ')) view.remove_suffix(1);
  while (trim == Trim::both_ends && view.starts_with(' ')) view.remove_prefix(1);
  data_ = new char[view.size() + 1];
  data_[view.copy(data_, view.size())] = '\0';
}

CString::CString(int capacity)
    : data_(new char[std::size_t{1} + std::max(capacity, MPI_MAX_LIBRARY_VERSION_STRING)]) {
  data_[0] = '\0';
}

void CString::copy_to(Characters variable) const {
  const std::size_t copied = std::string_view(data_).copy(variable.data, variable.length);
  std::fill(variable.data + copied, variable.data + variable.length, ' ');
}

}  // namespace transom::fortran
