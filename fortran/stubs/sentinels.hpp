#pragma once

#include <mpi.h>

#include <cstdint>

// Fortran's special arguments are variables in these common blocks, known by their addresses.
extern "C" {
/// MPI_BOTTOM, MPI_IN_PLACE and MPI_BUFFER_AUTOMATIC: each one's index is its value in C.
extern int transom_buffers_[3];
/// MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE, with room for 8-byte integers.
extern MPI_Status transom_statuses_[4];
/// MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY and MPI_ERRCODES_IGNORE, with room for 8-byte integers.
extern int transom_arrays_[6];
/// MPI_ARGV_NULL and MPI_ARGVS_NULL.
extern char transom_strings_[2];
}

namespace transom::fortran {

inline std::uintptr_t distance(const void *from, const void *to) {
  return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
}

inline void *c_buffer(void *buffer) {
  const std::uintptr_t offset = distance(transom_buffers_, buffer);
  if (offset < sizeof transom_buffers_) [[unlikely]]
    return reinterpret_cast<void *>(offset / sizeof(int));
  return buffer;
}

inline void *fortran_buffer(void *buffer) {
  return buffer == MPI_BUFFER_AUTOMATIC ? &transom_buffers_[2] : buffer;
}

inline MPI_Status *c_status(MPI_Status *status) {
  const bool is_ignored = distance(transom_statuses_, status) < sizeof transom_statuses_;
  return is_ignored ? MPI_STATUS_IGNORE : status;
}

inline int *c_error_codes(int *codes) {
  return codes == &transom_arrays_[2] ? MPI_ERRCODES_IGNORE : codes;
}

inline int *c_weights(int *weights) {
  if (weights == &transom_arrays_[0]) return MPI_UNWEIGHTED;
  return weights == &transom_arrays_[1] ? MPI_WEIGHTS_EMPTY : weights;
}

}  // namespace transom::fortran
