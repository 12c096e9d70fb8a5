#pragma once

#include <memory>
#include <string>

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
  /// Once complete: fills in the status, which may be MPI_STATUS_IGNORE, then throws if the
  /// operation failed.
  virtual void report(MPI_Status *status) = 0;
  /// Begins a persistent request's operation.
  virtual void start() {}
  virtual void cancel() {}
  /// The program is about to give up an active request. Throws if that is not allowed.
  virtual void abandon() {}
  /// The handle has ended, and the operation is complete.
  virtual void release() {}

  /// Its handler gets this request's errors. Null stands for MPI_COMM_SELF.
  std::shared_ptr<CommObject> comm;
  bool is_persistent = false;
  bool is_active = true;
};

/// One permanent handle for every operation that is complete when its call returns.
inline MPI_Request completed_request() { return reinterpret_cast<MPI_Request>(0x19f); }

/// A handle for an operation that has no status of its own.
MPI_Request publish_request(std::shared_ptr<comm::Request> operation);

void publish_predefined_requests();
/// Part of MPI_Finalize, before its barrier: waits until buffered sends have left.
void flush_buffered_sends();

}  // namespace transom::shim
