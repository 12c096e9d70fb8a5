#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <limits>
#include <vector>

#include "base/current_call.hpp"
#include "base/error.hpp"
#include "c/form.hpp"
#include "c/handles.hpp"

// What the generated entry points use to check arguments and to pass them on.
namespace transom::shim {

/// True from MPI_Init to MPI_Finalize, and while a session is open.
inline std::atomic<bool> is_running{false};

[[noreturn, gnu::cold]] void fail_not_running();
[[noreturn, gnu::cold]] void fail_unsupported();

inline void require_running() {
  if (!is_running.load(std::memory_order_acquire)) [[unlikely]]
    fail_not_running();
}

template <class Pointee>
void require_pointer(Pointee *pointer, const char *parameter) {
  if (pointer == nullptr) [[unlikely]]
    fail(ErrorClass::argument, parameter, " is a null pointer");
}

inline void require_non_negative(MPI_Count value, const char *parameter, ErrorClass error_class) {
  if (value < 0) [[unlikely]]
    fail(error_class, parameter, " is ", value, ", which is negative");
}

/// The info object, or an empty one for MPI_INFO_NULL.
const InfoObject &hints(MPI_Info info);

static_assert(sizeof(MPI_Aint) == sizeof(MPI_Count), "Transom needs a 64-bit machine");

/// An array argument that is `int` in the plain form and 64 bits wide in the large-count form.
class Integers {
 public:
  explicit Integers(const int *values) : narrow_(values) {}
  explicit Integers(const MPI_Count *values) : wide_(values) {}

  bool is_null() const { return narrow_ == nullptr && wide_ == nullptr; }
  MPI_Count operator[](MPI_Count index) const {
    return wide_ != nullptr ? wide_[index] : narrow_[index];
  }
  template <class Vector>
  void append_to(Vector &values, MPI_Count count) const {
    if (wide_ != nullptr) {
      values.insert(values.end(), wide_, wide_ + count);
    } else {
      values.insert(values.end(), narrow_, narrow_ + count);
    }
  }

 private:
  const int *narrow_ = nullptr;
  const MPI_Count *wide_ = nullptr;
};

/// A result of either width. The default one, for a parameter that the plain form lacks, takes
/// values and drops them.
class IntegersOut {
 public:
  IntegersOut() = default;
  explicit IntegersOut(int *values) : narrow_(values) {}
  explicit IntegersOut(MPI_Count *values) : wide_(values) {}

  bool is_wide() const { return wide_ != nullptr; }
  bool fits(MPI_Count value) const {
    return narrow_ == nullptr || value == static_cast<int>(value);
  }
  MPI_Count get() const { return wide_ != nullptr ? *wide_ : *narrow_; }
  /// A value that does not fit becomes MPI_UNDEFINED.
  void set(MPI_Count value, MPI_Count index = 0) const {
    if (wide_ != nullptr) wide_[index] = value;
    if (narrow_ != nullptr) narrow_[index] = fits(value) ? static_cast<int>(value) : MPI_UNDEFINED;
  }

 private:
  int *narrow_ = nullptr;
  MPI_Count *wide_ = nullptr;
};

/// A user's function whose type depends on the form of the call.
struct AnyCallback {
  template <class Function>
  AnyCallback(Function *function, bool is_large)
      : function(reinterpret_cast<void (*)()>(function)), is_large(is_large) {}

  void (*function)();
  bool is_large;
};

}  // namespace transom::shim
