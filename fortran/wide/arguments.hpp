#pragma once

#include <mpi.h>

#include <cstdint>

#include "stubs/callbacks.hpp"

// Under -fdefault-integer-8, a stub gives the usual conversions 4-byte copies of its integers.
// Counts and displacements need no copy where the call has a large-count form.
namespace transom::fortran {

using Wide = std::int64_t;

[[noreturn, gnu::cold]] void refuse_narrowing(Wide value, const char *name);

inline int narrowed(Wide value, const char *name) {
  if (value != static_cast<int>(value)) [[unlikely]]
    refuse_narrowing(value, name);
  return static_cast<int>(value);
}

/// The copy of an array, or of some statuses. A sentinel becomes its 4-byte twin.
class NarrowArray {
 public:
  /// An array without a name is an output or a status, and so may hold anything.
  NarrowArray(Wide *array, Wide length, const char *name = nullptr);
  NarrowArray(const NarrowArray &) = delete;
  NarrowArray &operator=(const NarrowArray &) = delete;
  ~NarrowArray() { delete[] allocated_; }

  int *data() { return data_; }
  MPI_Status *statuses() { return reinterpret_cast<MPI_Status *>(data_); }

  void copy_back() const;

 private:
  static constexpr int kLocal = 64;
  Wide *array_;
  Wide length_;
  int *data_ = local_;
  int *allocated_ = nullptr;
  int local_[kLocal];
};

/// The lengths that other arrays imply.
Wide sum_of(const Wide *array, Wide length);
inline Wide last_of(const Wide *array, Wide length) { return length > 0 ? array[length - 1] : 0; }

/// Only the root knows how many error codes a spawn gives. So the call writes 4-byte ones into the
/// caller's array, and they are widened where they lie.
int *narrow_error_codes(Wide *codes);
void widen_error_codes(Wide *codes, Wide length);

/// A procedure that takes 4-byte integers, and calls one that takes wide ones. The callbacks of
/// other types need none.
Procedure *narrow_error_handler(Procedure *handler);
Procedure *narrow_query(Procedure *query);

}  // namespace transom::fortran
