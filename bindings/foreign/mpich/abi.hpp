#pragma once

#include <cstdint>

#include "foreign/loading.hpp"

// The common blocks of MPICH's mpif.h.
extern "C" {
/// MPI_BOTTOM, MPI_IN_PLACE and MPI_STATUS_IGNORE.
extern TRANSOM_VISIBLE int mpipriv1_[7];
/// MPI_STATUSES_IGNORE and MPI_ERRCODES_IGNORE.
extern TRANSOM_VISIBLE int mpipriv2_[6];
/// MPI_ARGVS_NULL and MPI_ARGV_NULL.
extern TRANSOM_VISIBLE char mpiprivc_[2];
/// MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY and MPI_BUFFER_AUTOMATIC.
extern TRANSOM_VISIBLE int mpifcmb5_, mpifcmb9_, mpifcmba_;
}

namespace transom::foreign {

/// Every handle of C but a file, which is a pointer.
using Handle = int;

struct StatusFields {
  unsigned low_bytes;
  unsigned high_bytes_and_cancelled;
  int source;
  int tag;
  int error;

  MPI_Count bytes() const { return MPI_Count{high_bytes_and_cancelled >> 1} << 32 | low_bytes; }
  bool is_cancelled() const { return (high_bytes_and_cancelled & 1) != 0; }
  void set(MPI_Count bytes, bool is_cancelled) {
    low_bytes = static_cast<unsigned>(bytes);
    high_bytes_and_cancelled = static_cast<unsigned>(bytes >> 32) << 1 | (is_cancelled ? 1 : 0);
  }
};

// The special addresses of C. Programs read the last three from variables, so any value will do.
inline constexpr std::intptr_t in_place = -1;
inline constexpr std::intptr_t buffer_automatic = -2;
inline constexpr std::intptr_t status_ignore = 1;
inline constexpr std::intptr_t unweighted = 2;
inline constexpr std::intptr_t weights_empty = 3;
inline constexpr std::intptr_t all_pvar_handles = -1;

inline void *fortran_bottom() { return &mpipriv1_[0]; }
inline void *fortran_in_place() { return &mpipriv1_[1]; }
inline void *fortran_status_ignore() { return &mpipriv1_[2]; }
inline void *fortran_statuses_ignore() { return &mpipriv2_[0]; }
inline void *fortran_errcodes_ignore() { return &mpipriv2_[5]; }
inline void *fortran_unweighted() { return &mpifcmb5_; }
inline void *fortran_weights_empty() { return &mpifcmb9_; }
inline bool is_fortran_buffer_automatic(const void *buffer) { return buffer == &mpifcmba_; }
inline bool is_fortran_argv_null(const char *words) {
  return words == &mpiprivc_[0] || words == &mpiprivc_[1];
}

}  // namespace transom::foreign
