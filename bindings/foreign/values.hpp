#pragma once

#include <exception>

#include "abi.hpp"
#include "facts.hpp"
#include "foreign/arguments.hpp"

// The translations that take more than a table.
namespace transom::foreign {

struct ErrorCode : Integer<ErrorCode> {
  static int in(int code) { return code == MPI_SUCCESS ? code : failure_in(code); }
  static int out(int code) {
    return __builtin_expect(code == MPI_SUCCESS, 1) ? code : failure_out(code);
  }

 private:
  [[gnu::cold]] static int failure_in(int code);
  [[gnu::cold]] static int failure_out(int code);
};

struct Status {
  using Standard = MPI_Status;
  /// The last number tells it from a program's status whose count happens to be -1.
  static constexpr MPI_Status unwritten{INT_MIN, INT_MIN, INT_MIN, {-1, -1, 0, -1}};

  static MPI_Status in(const StatusFields &status);
  static void store(StatusFields &to, const MPI_Status &status);
};

template <class Fields>
Fields *status_or_null(Fields *status) {
  return reinterpret_cast<std::intptr_t>(status) == status_ignore ? nullptr : status;
}

/// Stands in for a spawn's error codes until the call has returned.
class SpawnCodes {
 public:
  explicit SpawnCodes(int *codes) : codes_(codes) {}
  SpawnCodes(const SpawnCodes &) = delete;
  SpawnCodes &operator=(const SpawnCodes &) = delete;
  ~SpawnCodes() {
    if (codes_ != nullptr) std::fill_n(codes_, summary_.count, ErrorCode::out(summary_.code));
  }

  operator int *() { return summary_.as_codes(); }

 private:
  int *codes_;
  shim::SpawnSummary summary_;
};

struct ViewStart {
  static MPI_Offset in(MPI_Offset start) {
    if (start == displacement_current) return MPI_DISPLACEMENT_CURRENT;
    return start == MPI_DISPLACEMENT_CURRENT ? displacement_current : start;
  }
};

struct PvarHandle {
  using Standard = MPI_T_pvar_handle;
  static inline const Standard unwritten = MPI_T_PVAR_ALL_HANDLES;

  static Standard in(Standard handle) {
    return reinterpret_cast<std::intptr_t>(handle) == all_pvar_handles ? unwritten : handle;
  }
  static void store(Standard &to, Standard handle) {
    if (handle != unwritten) to = handle;
  }
};

inline void *buffer_in(const void *buffer) {
  const auto address = reinterpret_cast<std::intptr_t>(buffer);
  if (address == in_place) return MPI_IN_PLACE;
  return address == buffer_automatic ? MPI_BUFFER_AUTOMATIC : const_cast<void *>(buffer);
}

inline int *weights_in(const int *weights) {
  const auto address = reinterpret_cast<std::intptr_t>(weights);
  if (address == unweighted) return MPI_UNWEIGHTED;
  return address == weights_empty ? MPI_WEIGHTS_EMPTY : const_cast<int *>(weights);
}

// These put right, in place, what a call that succeeded has written.
void give_attribute(int standard_keyval, void *result);
void give_contents(MPI_Datatype datatype, int *integers);
void give_detached(void *result);

/// Cuts the string to the other ABI's limit, which counts the terminator.
void give_string(const char *string, char *to, int capacity, int *length);

// These raise an error on MPI_COMM_SELF, and give its code in the other ABI.
int unsupported(const char *function);
/// Call it from a catch block.
int failed(const char *function);

}  // namespace transom::foreign
