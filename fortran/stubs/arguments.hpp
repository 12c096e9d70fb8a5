#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

#include "stubs/sentinels.hpp"

#ifndef PMPIX_Error_unseen
#pragma weak PMPIX_Error_unseen  // see right_library.cpp
#endif

// Conversions between the arguments that Fortran passes and those that C takes. Integers,
// logicals and statuses need none, since both languages lay them out alike.
namespace transom::fortran {

// Reductions, error handlers and attributes let Fortran read the low half of a C word in place.
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

/// In Transom a handle's number is the handle itself.
template <class Handle>
Handle to_handle(int number) {
  return reinterpret_cast<Handle>(static_cast<std::intptr_t>(number));
}

inline int to_number(const void *handle) {
  return static_cast<int>(reinterpret_cast<std::intptr_t>(handle));
}

/// `ierror` is optional in mpi_f08. Files return their errors by default, so without it a failed
/// write would go unnoticed.
[[gnu::always_inline]] inline void give_outcome(int *ierror, int outcome) {
  if (ierror != nullptr)
    *ierror = outcome;
  else if (outcome != MPI_SUCCESS) [[unlikely]]
    PMPIX_Error_unseen(outcome);
}

inline void give_wide(int *ierror, int outcome) {
  *reinterpret_cast<std::int64_t *>(ierror) = outcome;
}

/// Makes positions in an array of requests start at 1. A count of MPI_UNDEFINED changes none.
inline void count_from_one(int *indices, int count) {
  for (int i = 0; i < count; ++i)
    if (indices[i] != MPI_UNDEFINED) ++indices[i];
}

/// The C handles for an array of Fortran handles.
template <class Handle>
class HandleArray {
 public:
  HandleArray(const int *numbers, MPI_Count count)
      : count_(count), handles_(count > kLocal ? new Handle[count] : local_) {
    for (MPI_Count i = 0; i < count; ++i) handles_[i] = to_handle<Handle>(numbers[i]);
  }
  HandleArray(const HandleArray &) = delete;
  HandleArray &operator=(const HandleArray &) = delete;
  ~HandleArray() {
    if (handles_ != local_) delete[] handles_;
  }

  Handle *data() { return handles_; }

  void copy_to(int *numbers) const {
    for (MPI_Count i = 0; i < count_; ++i) numbers[i] = to_number(handles_[i]);
  }

 private:
  static constexpr MPI_Count kLocal = 64;
  MPI_Count count_;
  Handle *handles_;
  Handle local_[kLocal];
};

}  // namespace transom::fortran
