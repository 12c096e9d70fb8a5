#include "stubs/strings.hpp"

#include <mpi.h>

#include <algorithm>
#include <string_view>

#include "stubs/sentinels.hpp"

namespace transom::fortran {
namespace {

bool is_absent(Characters array) {
  return array.data == nullptr || distance(transom_strings_, array.data) < sizeof transom_strings_;
}

}  // namespace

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

CStrings::CStrings(Characters first, std::ptrdiff_t count, int stride) {
  if (is_absent(first)) return;
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const Characters entry{first.data + i * stride * first.length, first.length};
    char *text =
        strings_.emplace_back(std::make_unique<CString>(entry, CString::Trim::both_ends))->data();
    if (count == until_blank && *text == '\0') break;
    pointers_.push_back(text);
  }
  pointers_.push_back(nullptr);
}

CStringLists::CStringLists(Characters first, int rows) {
  if (is_absent(first)) return;
  for (int row = 0; row < rows; ++row) {
    const Characters start{first.data + row * first.length, first.length};
    pointers_.push_back(rows_.emplace_back(start, CStrings::until_blank, rows).data());
  }
}

}  // namespace transom::fortran
