#pragma once

#include <cstdint>
#include <cstring>

#include "foreign/loading.hpp"

// The common blocks of Open MPI's mpif.h.
extern "C" {
extern TRANSOM_VISIBLE int mpi_fortran_bottom_, mpi_fortran_in_place_, mpi_fortran_errcodes_ignore_,
    mpi_fortran_unweighted_, mpi_fortran_weights_empty_;
extern TRANSOM_VISIBLE int mpi_fortran_status_ignore_[6], mpi_fortran_statuses_ignore_[6];
extern TRANSOM_VISIBLE char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;
}

namespace transom::foreign {

using Handle = void *;

struct StatusFields {
  int source;
  int tag;
  int error;
  int cancelled;
  /// A size_t, which Fortran does not align.
  int byte_count[2];

  MPI_Count bytes() const {
    MPI_Count bytes = 0;
    std::memcpy(&bytes, byte_count, sizeof bytes);
    return bytes;
  }
  bool is_cancelled() const { return cancelled != 0; }
  void set(MPI_Count bytes, bool is_cancelled) {
    std::memcpy(byte_count, &bytes, sizeof bytes);
    cancelled = is_cancelled ? 1 : 0;
  }
};

// The special addresses of C.
inline constexpr std::intptr_t in_place = 1;
inline constexpr std::intptr_t buffer_automatic = 4;
inline constexpr std::intptr_t status_ignore = 0;
inline constexpr std::intptr_t unweighted = 2;
inline constexpr std::intptr_t weights_empty = 3;
inline constexpr std::intptr_t all_pvar_handles = -1;

inline void *fortran_bottom() { return &mpi_fortran_bottom_; }
inline void *fortran_in_place() { return &mpi_fortran_in_place_; }
inline void *fortran_status_ignore() { return mpi_fortran_status_ignore_; }
inline void *fortran_statuses_ignore() { return mpi_fortran_statuses_ignore_; }
inline void *fortran_errcodes_ignore() { return &mpi_fortran_errcodes_ignore_; }
inline void *fortran_unweighted() { return &mpi_fortran_unweighted_; }
inline void *fortran_weights_empty() { return &mpi_fortran_weights_empty_; }
inline bool is_fortran_buffer_automatic(const void *) { return false; }
inline bool is_fortran_argv_null(const char *words) {
  return words == &mpi_fortran_argv_null_ || words == &mpi_fortran_argvs_null_;
}

}  // namespace transom::foreign
