#pragma once

#include <mpi.h>

#include <cstring>

// The private part of a status: a 64-bit count of packed bytes, then the cancelled flag.
namespace transom::shim {

inline MPI_Count status_bytes(const MPI_Status &status) {
  MPI_Count bytes = 0;
  std::memcpy(&bytes, status.MPI_internal, sizeof bytes);
  return bytes;
}

inline void set_status_bytes(MPI_Status &status, MPI_Count bytes) {
  std::memcpy(status.MPI_internal, &bytes, sizeof bytes);
}

inline bool is_status_cancelled(const MPI_Status &status) { return status.MPI_internal[2] != 0; }

inline void set_status_cancelled(MPI_Status &status, bool cancelled) {
  status.MPI_internal[2] = cancelled ? 1 : 0;
}

/// Does nothing to MPI_STATUS_IGNORE. It leaves MPI_ERROR alone, as the standard asks.
inline void set_status(MPI_Status *status, int source, int tag, MPI_Count bytes,
                       bool cancelled = false) {
  if (status == MPI_STATUS_IGNORE) return;
  status->MPI_SOURCE = source;
  status->MPI_TAG = tag;
  set_status_bytes(*status, bytes);
  set_status_cancelled(*status, cancelled);
}

/// For an operation that receives no message.
inline void set_blank_status(MPI_Status *status, bool cancelled = false) {
  set_status(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0, cancelled);
}

/// For a null or inactive request.
inline void set_empty_status(MPI_Status *status) {
  set_blank_status(status);
  if (status != MPI_STATUS_IGNORE) status->MPI_ERROR = MPI_SUCCESS;
}

}  // namespace transom::shim
