#pragma once

#include <cstddef>

namespace transom::fortran {

/// A CHARACTER variable: padded with blanks, and not terminated.
struct Characters {
  char *data;
  std::size_t length;
};

/// A terminated string that lasts for one call.
class CString {
 public:
  enum class Trim { trailing, both_ends };

  /// An input, without its padding.
  CString(Characters text, Trim trim);
  /// Room for an output of `capacity` characters, or of any length that the standard limits.
  explicit CString(int capacity = 0);
  CString(const CString &) = delete;
  CString &operator=(const CString &) = delete;
  ~CString() { delete[] data_; }

  char *data() { return data_; }

  /// Cuts or pads the string to the variable's length.
  void copy_to(Characters variable) const;

 private:
  char *data_;
};

/// C counts the terminator in a buffer's length, and 0 asks for the length alone in both languages.
inline int with_terminator(int length) {
  return length > 0 && length < __INT_MAX__ ? length + 1 : length;
}

}  // namespace transom::fortran
