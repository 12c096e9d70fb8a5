#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "c/errors/errhandler_object.hpp"

// For errors that a plain fail() cannot express.
namespace transom::shim {

/// Goes to the handler of another object than the one that the call names, as the failure of a
/// request goes to its communicator. The owner's handle need not be live.
class OwnedError : public Error {
 public:
  OwnedError(const Error &error, ErrorOwner owner, std::shared_ptr<ErrhandlerObject> errhandler)
      : Error(error), owner(owner), errhandler(std::move(errhandler)) {}

  ErrorOwner owner;
  /// Null means the default of the owner's kind.
  std::shared_ptr<ErrhandlerObject> errhandler;
};

/// The error by which a call returns the code of a user's failing callback, such as "the query
/// callback of a generalized request".
inline Error callback_error(int code, std::string_view callback) {
  return {static_cast<ErrorClass>(code), text(callback, " returned the error code ", code)};
}

/// The code for a status's MPI_ERROR field. MPI_Error_string on this thread then gives its cause.
int record_error(const Error &error);

}  // namespace transom::shim
