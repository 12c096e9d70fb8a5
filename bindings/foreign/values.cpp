#include "foreign/values.hpp"

#include <mutex>
#include <set>
#include <stdexcept>

#include "c/requests/status.hpp"
#include "stubs/errors.hpp"

namespace transom::foreign {
namespace {

/// Codes that neither ABI knows come from callbacks, and must return to the program unchanged.
constexpr int unknown_codes = INT_MIN;

/// An attribute is the address of an int, which must last, and which any thread may be reading.
const int *lasting(int value) {
  static std::mutex mutex;
  // Never destroyed, since a program may call MPI from its own exit handlers.
  static auto &values = *new std::set<int>;
  const std::lock_guard lock(mutex);
  return &*values.insert(value).first;
}

int raise(const char *function, int error_class, const char *cause) {
  try {
    fortran::refuse(error_class, "%s", cause);
  } catch (...) {
    return ErrorCode::out(fortran::report(function, MPI_COMM_SELF));
  }
}

}  // namespace

int ErrorCode::failure_in(int code) {
  for (const Pair pair : pairs_of_ErrorClass)
    if (pair.foreign == code) return pair.standard;
  if (code < 0 || code > INT_MAX - MPI_ERR_LASTCODE) return code;
  return code >= err_lastcode ? code - err_lastcode + MPI_ERR_LASTCODE : unknown_codes + code;
}

int ErrorCode::failure_out(int code) {
  for (const Pair pair : pairs_of_ErrorClass)
    if (pair.standard == code) return pair.foreign;
  if (code < 0) return code < unknown_codes + err_lastcode ? code - unknown_codes : code;
  if (code == MPI_ERR_ERRHANDLER) return failure_out(MPI_ERR_ARG);  // as before MPI 4.1
  if (code < MPI_ERR_LASTCODE) return failure_out(MPI_ERR_OTHER);
  return code - MPI_ERR_LASTCODE > INT_MAX - err_lastcode ? code
                                                          : code - MPI_ERR_LASTCODE + err_lastcode;
}

MPI_Status Status::in(const StatusFields &status) {
  MPI_Status standard{
      Rank::in(status.source), Tag::in(status.tag), ErrorCode::in(status.error), {}};
  shim::set_status_bytes(standard, status.bytes());
  shim::set_status_cancelled(standard, status.is_cancelled());
  return standard;
}

void Status::store(StatusFields &to, const MPI_Status &status) {
  Rank::store(to.source, status.MPI_SOURCE);
  Tag::store(to.tag, status.MPI_TAG);
  ErrorCode::store(to.error, status.MPI_ERROR);
  const MPI_Count bytes = shim::status_bytes(status);
  const bool is_cancelled = shim::is_status_cancelled(status);
  if (!std::ranges::equal(status.MPI_internal, unwritten.MPI_internal)) to.set(bytes, is_cancelled);
}

void give_attribute(int standard_keyval, void *result) {
  const int *&value = *static_cast<const int **>(result);
  switch (standard_keyval) {
    case MPI_HOST:
    case MPI_IO:
      if (*value < 0) value = lasting(Rank::out(*value));
      break;
    case MPI_WIN_CREATE_FLAVOR:
      value = lasting(WinFlavor::out(*value));
      break;
    case MPI_WIN_MODEL:
      value = lasting(WinModel::out(*value));
      break;
    case MPI_LASTUSEDCODE:
      value = lasting(ErrorCode::out(*value));
      break;
    default:
      break;
  }
}

void give_contents(MPI_Datatype datatype, int *integers) {
  MPI_Count count = 0;
  MPI_Count other = 0;
  int combiner = 0;
  PMPI_Type_get_envelope_c(datatype, &count, &other, &other, &other, &combiner);
  if (combiner != MPI_COMBINER_SUBARRAY && combiner != MPI_COMBINER_DARRAY) return;
  int *order = integers + count - 1;
  *order = Order::out(*order);
  if (combiner == MPI_COMBINER_SUBARRAY) return;
  // In both widths the list ends with the distributions, block sizes, process counts and order.
  const std::ptrdiff_t dimensions = integers[2];
  int *distributions = order - 3 * dimensions;
  int *block_sizes = order - 2 * dimensions;
  std::transform(distributions, block_sizes, distributions, Distribution::out);
  std::transform(block_sizes, block_sizes + dimensions, block_sizes, BlockSize::out);
}

void give_detached(void *result) {
  void *&buffer = *static_cast<void **>(result);
  if (buffer == MPI_BUFFER_AUTOMATIC) buffer = reinterpret_cast<void *>(buffer_automatic);
}

void give_string(const char *string, char *to, int capacity, int *length) {
  const std::size_t kept = strnlen(string, capacity - 1);
  std::memcpy(to, string, kept);
  to[kept] = '\0';
  if (length != nullptr) *length = static_cast<int>(kept);
}

int unsupported(const char *function) {
  return raise(function, MPI_ERR_UNSUPPORTED_OPERATION, "Transom lacks this extension");
}

int failed(const char *function) {
  try {
    throw;
  } catch (const std::length_error &error) {
    return raise(function, MPI_ERR_OTHER, error.what());
  } catch (...) {
    return ErrorCode::out(fortran::report(function, MPI_COMM_SELF));
  }
}

}  // namespace transom::foreign
