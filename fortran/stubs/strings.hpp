#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace transom::fortran {

/// A CHARACTER variable, or the first in an array: padded with blanks, and not terminated.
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

/// A null-terminated array of strings without their outer blanks. It is null for MPI_ARGV_NULL, and
/// for an argument without data.
class CStrings {
 public:
  static constexpr std::ptrdiff_t until_blank = PTRDIFF_MAX;

  /// Takes `count` entries, `stride` apart.
  explicit CStrings(Characters first, std::ptrdiff_t count = until_blank, int stride = 1);

  char **data() { return pointers_.empty() ? nullptr : pointers_.data(); }

 private:
  std::vector<std::unique_ptr<CString>> strings_;
  std::vector<char *> pointers_;
};

/// The rows of an array of strings, each up to a blank entry. It is null for MPI_ARGVS_NULL.
class CStringLists {
 public:
  CStringLists(Characters first, int rows);

  char ***data() { return pointers_.empty() ? nullptr : pointers_.data(); }

 private:
  std::vector<CStrings> rows_;
  std::vector<char **> pointers_;
};

/// C counts the terminator in a buffer's length, and 0 asks for the length alone in both languages.
inline int with_terminator(int length) {
  return length > 0 && length < __INT_MAX__ ? length + 1 : length;
}

}  // namespace transom::fortran
