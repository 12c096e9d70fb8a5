#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/pool.hpp"
#include "c/handles.hpp"
#include "comm/request.hpp"

namespace transom::shim {

struct RequestObject {
  RequestObject() = default;
  RequestObject(const RequestObject &) = delete;
  RequestObject &operator=(const RequestObject &) = delete;
  virtual ~RequestObject() = default;

  /// Asked only while active. It runs as the condition of a wait, so it reads atomics and no more.
  virtual bool is_complete() const = 0;
  virtual std::string subject() const = 0;
  /// As transport::NeededRanks.
  virtual std::vector<int> needed_ranks() const { return {}; }
  /// Once complete: fills in the status, which may be MPI_STATUS_IGNORE, then throws if the
  /// operation failed.
  virtual void report(MPI_Status *status) = 0;
  /// Begins a persistent request's operation.
  virtual void start() {}
  virtual void cancel() {}
  /// The program has freed the request before it completed. It lasts until it has.
  virtual void abandon(MPI_Request handle);
  /// The handle has ended, and the operation is complete.
  virtual void release() {}

  /// Its handler gets this request's errors. Null stands for MPI_COMM_SELF.
  std::shared_ptr<CommObject> comm;
  bool is_persistent = false;
  bool is_active = true;
  /// Scratch space for the call that was given this request in an array.
  int position_in_batch = 0;
};

/// Ends the handle. The request ends with the result.
inline std::shared_ptr<RequestObject> take_request(MPI_Request handle) {
  return std::static_pointer_cast<RequestObject>(
      handle_table<MPI_Request>.erase(number_of(handle)));
}

[[noreturn, gnu::cold]] void raise_on(const CommObject &comm, const Error &error);

/// Sends the action's errors to the handler of a communicator that the call does not name, if there
/// is one.
template <class Action>
void on_behalf_of(const CommObject *comm, const Action &action) {
  try {
    action();
  } catch (const Error &error) {
    if (comm == nullptr) throw;
    raise_on(*comm, error);
  }
}

/// One permanent handle for every operation that is complete when its call returns. Request.java
/// knows the number too.
inline MPI_Request completed_request() { return reinterpret_cast<MPI_Request>(0x19f); }

/// A handle for an operation that has no status of its own.
MPI_Request publish_request(std::shared_ptr<comm::Request> operation);

void publish_predefined_requests();

}  // namespace transom::shim
