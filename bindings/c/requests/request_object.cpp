#include "c/requests/request_object.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "api/requests.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/errors/raising.hpp"
#include "c/requests/status.hpp"

namespace transom::shim {
namespace {

class PlainRequest final : public RequestObject {
 public:
  /// Without an operation, it is complete.
  explicit PlainRequest(std::shared_ptr<comm::Request> operation)
      : operation_(std::move(operation)) {}

  bool is_complete() const override { return !operation_ || operation_->is_complete(); }
  std::string subject() const override { return operation_->subject(); }
  void report(MPI_Status *status) override {
    set_blank_status(status);
    if (operation_) operation_->check();
  }

 private:
  std::shared_ptr<comm::Request> operation_;
};

/// Keeps the requests that the program freed until their operations complete.
class Orphans {
 public:
  void add(std::shared_ptr<RequestObject> request) {
    // Destroying a request may take the engine lock, so these end after ours is released.
    Requests finished;
    const std::lock_guard guard(lock_);
    requests_.push_back(std::move(request));
    if (requests_.size() < next_sweep_) return;
    const auto first = std::partition(requests_.begin(), requests_.end(),
                                      [](const auto &each) { return !each->is_complete(); });
    finished.assign(std::make_move_iterator(first), std::make_move_iterator(requests_.end()));
    requests_.erase(first, requests_.end());
    next_sweep_ = 2 * requests_.size();
  }

 private:
  using Requests = std::vector<std::shared_ptr<RequestObject>>;

  SpinLock lock_;
  Requests requests_;
  std::size_t next_sweep_ = 0;
};

RequestObject &startable(MPI_Request handle, const char *parameter) {
  RequestObject &request = lookup(handle, parameter);
  on_behalf_of(request.comm.get(), [&] {
    if (!request.is_persistent) fail(ErrorClass::request, parameter, " is not persistent");
    if (request.is_active) fail(ErrorClass::request, parameter, " has been started already");
  });
  return request;
}

}  // namespace

void raise_on(const CommObject &comm, const Error &error) {
  throw OwnedError(error, comm.handle, read_errhandler(comm.errhandler));
}

void RequestObject::abandon(MPI_Request handle) {
  // Never destroyed: the engine may use a pending operation until the process ends.
  static auto &orphans = *new Orphans;
  orphans.add(take_request(handle));
}

MPI_Request publish_request(std::shared_ptr<comm::Request> operation) {
  return publish<MPI_Request>(make_pooled<PlainRequest>(std::move(operation)));
}

void publish_predefined_requests() {
  publish_predefined(completed_request(), std::make_shared<PlainRequest>(nullptr));
}

void start(MPI_Request *request) {
  RequestObject &object = startable(*request, "the request");
  on_behalf_of(object.comm.get(), [&] { object.start(); });
  object.is_active = true;
}

void startall(int count, MPI_Request array_of_requests[]) {
  for (int index = 0; index < count; ++index) {
    startable(array_of_requests[index], "one of array_of_requests");
  }
  for (int index = 0; index < count; ++index) start(&array_of_requests[index]);
}

void cancel(MPI_Request *request) {
  // Another thread may be waiting for the request, and ends it as soon as it is cancelled.
  MPI_Request handle = *request;
  const auto kept = share(handle);
  RequestObject &object = kept ? *kept : lookup(handle, "request");
  if (object.is_active) on_behalf_of(object.comm.get(), [&] { object.cancel(); });
}

void request_free(MPI_Request *request) {
  RequestObject &object = lookup(*request, "request");
  MPI_Request handle = std::exchange(*request, MPI_REQUEST_NULL);
  if (handle == completed_request()) return;
  if (object.is_active && !object.is_complete()) return object.abandon(handle);
  take_request(handle)->release();
}

}  // namespace transom::shim
