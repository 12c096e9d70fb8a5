#include "stubs/errors.hpp"

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <new>

namespace transom::fortran {
namespace {

using Message = std::array<char, MPI_MAX_ERROR_STRING>;

struct Refusal {
  int error_class;
  Message message;
};

struct Reported {
  int code;
};

/// An error code of the class that carries the message. The codes are reused in turn, so that a
/// program that keeps failing does not keep growing.
int code_for(int error_class, const char *function, const char *cause) {
  struct Slot {
    int error_class = MPI_SUCCESS;
    int code = MPI_SUCCESS;
  };
  static std::mutex mutex;
  static std::array<Slot, 64> slots;
  static std::size_t next = 0;

  const std::lock_guard lock(mutex);
  Slot &slot = slots[next++ % slots.size()];
  if (slot.error_class != error_class) {
    if (slot.error_class != MPI_SUCCESS) {
      PMPI_Remove_error_string(slot.code);
      PMPI_Remove_error_code(slot.code);
    }
    slot = {};
    if (PMPI_Add_error_code(error_class, &slot.code) != MPI_SUCCESS) return error_class;
    slot.error_class = error_class;
  }
  Message message;
  std::snprintf(message.data(), message.size(), "%.64s: %.400s", function, cause);
  PMPI_Add_error_string(slot.code, message.data());
  return slot.code;
}

template <class Handle>
int report_to(int (*call_errhandler)(Handle, int), const char *function, Handle owner) {
  int code = MPI_SUCCESS;
  try {
    throw;
  } catch (const Reported &reported) {
    return reported.code;
  } catch (const Refusal &refusal) {
    code = code_for(refusal.error_class, function, refusal.message.data());
  } catch (const std::exception &) {
    code = code_for(MPI_ERR_NO_MEM, function, "no memory is left to convert the arguments");
  }
  call_errhandler(owner, code);
  return code;
}

}  // namespace

void refuse(int error_class, const char *format, ...) {
  Message message;
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(message.data(), message.size(), format, arguments);
  va_end(arguments);
  throw Refusal{error_class, message};
}

void check(int outcome) {
  if (outcome != MPI_SUCCESS) throw Reported{outcome};
}

int report(const char *function, MPI_Comm comm) noexcept {
  return report_to(PMPI_Comm_call_errhandler, function, comm);
}

int report(const char *function, MPI_Win win) noexcept {
  return report_to(PMPI_Win_call_errhandler, function, win);
}

int report(const char *function, MPI_Session session) noexcept {
  return report_to(PMPI_Session_call_errhandler, function, session);
}

int report(const char *function, MPI_File file) noexcept {
  return report_to(PMPI_File_call_errhandler, function, file);
}

}  // namespace transom::fortran
