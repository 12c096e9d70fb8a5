// Waiting for requests, testing them and asking for their status, one or many at a time.

#include <algorithm>

#include "api/environment.hpp"
#include "api/requests.hpp"
#include "base/threads.hpp"
#include "c/environment/job.hpp"
#include "c/errors/raising.hpp"
#include "c/requests/inline.hpp"
#include "transport/engine.hpp"

namespace transom::shim {
namespace {

/// Null for a null or inactive request.
RequestObject *find_active(MPI_Request handle, const char *parameter) {
  if (handle == MPI_REQUEST_NULL) return nullptr;
  RequestObject &request = lookup(handle, parameter);
  return request.is_active ? &request : nullptr;
}

/// Whether another thread may end a wait with MPI_Cancel.
bool may_be_cancelled() {
  int level = 0;
  query_thread(&level);
  return (level == MPI_THREAD_MULTIPLE || has_had_sessions()) && count_program_threads() != 1;
}

void await(const RequestObject &request) {
  if (request.is_complete()) return;
  transport::wait_until(
      [&] { return request.is_complete(); }, [&] { return "for " + request.subject(); },
      [&] { return may_be_cancelled() ? std::vector<int>() : request.needed_ranks(); });
}

/// Makes progress once if it must.
template <class Condition>
bool holds_soon(const Condition &condition) {
  if (condition()) return true;
  transport::poll();
  return condition();
}

/// Reports a complete request. If `handle` is not null, the request also ends, or becomes inactive.
void conclude(RequestObject &request, MPI_Request *handle, MPI_Status *status) {
  if (handle != nullptr && end_if_completed_at_once(handle, status)) return;
  std::shared_ptr<RequestObject> ended;
  if (handle != nullptr && request.is_persistent) {
    request.is_active = false;
  } else if (handle != nullptr) {
    ended = take_request(std::exchange(*handle, MPI_REQUEST_NULL));
  }
  on_behalf_of(request.comm.get(), [&] {
    try {
      request.report(status);
    } catch (...) {
      if (ended) request.release();
      throw;
    }
    if (ended) request.release();
  });
}

/// An array of requests, all checked before any is touched.
class Batch {
 public:
  /// For the calls that end requests.
  Batch(int count, MPI_Request handles[]) : Batch(count, handles, handles) {}
  /// For those that only look.
  Batch(int count, const MPI_Request handles[]) : Batch(count, handles, nullptr) {}

  bool has_active() const { return first_active_ < size(); }

  bool are_all_complete() const {
    return std::all_of(active_.begin(), active_.end(),
                       [](const RequestObject *each) { return !each || each->is_complete(); });
  }

  /// MPI_UNDEFINED if none is.
  int first_complete() const {
    for (int index = first_active_; index < size(); ++index) {
      if (is_complete(index)) return index;
    }
    return MPI_UNDEFINED;
  }

  void await_all() const {
    for (const RequestObject *request : active_) {
      if (request != nullptr) await(*request);
    }
  }

  void await_any() const {
    if (!has_active() || first_complete() != MPI_UNDEFINED) return;
    transport::wait_until([this] { return first_complete() != MPI_UNDEFINED; },
                          [this] {
                            return text("for any of ", size(), " requests, such as ",
                                        active_[first_active_]->subject());
                          });
  }

  void test_all(int *flag, MPI_Status statuses[]) {
    *flag = holds_soon([this] { return are_all_complete(); }) ? 1 : 0;
    if (*flag != 0) conclude_all(statuses);
  }

  void test_any(int *index, int *flag, MPI_Status *status) {
    *flag = !has_active() || holds_soon([this] { return first_complete() != MPI_UNDEFINED; });
    *index = MPI_UNDEFINED;
    if (*flag != 0) conclude_any(index, status);
  }

  void conclude_all(MPI_Status statuses[]) {
    for (int index = 0; index < size(); ++index) conclude_among(index, statuses, index);
    raise_failure();
  }

  void conclude_any(int *index, MPI_Status *status) {
    *index = first_complete();
    if (*index == MPI_UNDEFINED) return set_empty_status(status);
    conclude_one(*index, status);
  }

  void conclude_some(int *outcount, int indices[], MPI_Status statuses[]) {
    *outcount = has_active() ? 0 : MPI_UNDEFINED;
    for (int index = first_active_; index < size(); ++index) {
      if (!is_complete(index)) continue;
      indices[*outcount] = index;
      conclude_among(index, statuses, (*outcount)++);
    }
    raise_failure();
  }

 private:
  Batch(int count, const MPI_Request handles[], MPI_Request *ending)
      : ending_(ending), active_(count), first_active_(count) {
    for (int index = count - 1; index >= 0; --index) {
      active_[index] = find_active(handles[index], "one of array_of_requests");
      if (active_[index] != nullptr) first_active_ = index;
    }
    if (ending != nullptr) refuse_repeats();
  }

  int size() const { return static_cast<int>(active_.size()); }
  bool is_complete(int index) const { return active_[index] && active_[index]->is_complete(); }

  /// Ending a request twice would use it after its end.
  void refuse_repeats() const {
    const auto is_own = [this](int index) {
      return active_[index] != nullptr && ending_[index] != completed_request();
    };
    for (int index = first_active_; index < size(); ++index) {
      if (is_own(index)) active_[index]->position_in_batch = index;
    }
    for (int index = first_active_; index < size(); ++index) {
      if (is_own(index) && active_[index]->position_in_batch != index) {
        fail(ErrorClass::request, "array_of_requests has one request at both ", index, " and ",
             active_[index]->position_in_batch);
      }
    }
  }

  void conclude_one(int index, MPI_Status *status) const {
    if (active_[index] == nullptr) return set_empty_status(status);
    conclude(*active_[index], ending_ != nullptr ? &ending_[index] : nullptr, status);
  }

  /// The statuses' error fields are set only if some request fails, and then all of them are.
  void conclude_among(int index, MPI_Status statuses[], int position) {
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? nullptr : &statuses[position];
    try {
      conclude_one(index, status);
      if (failure_ && status != nullptr) status->MPI_ERROR = MPI_SUCCESS;
    } catch (const Error &error) {
      if (status != nullptr) status->MPI_ERROR = record_error(error);
      if (failure_) return;
      for (int earlier = 0; status != nullptr && earlier < position; ++earlier) {
        statuses[earlier].MPI_ERROR = MPI_SUCCESS;
      }
      const Error summary(ErrorClass::in_status,
                          text("request ", index, " failed: ", error.what()));
      const auto *owned = dynamic_cast<const OwnedError *>(&error);
      failure_ = owned != nullptr
                     ? std::make_exception_ptr(OwnedError(summary, owned->owner, owned->errhandler))
                     : std::make_exception_ptr(summary);
    }
  }

  void raise_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  MPI_Request *ending_;
  PooledVector<RequestObject *> active_;
  int first_active_;
  std::exception_ptr failure_;
};

bool test_one(MPI_Request handle, MPI_Request *ending, MPI_Status *status) {
  RequestObject *request = find_active(handle, "request");
  if (request == nullptr) {
    set_empty_status(status);
    return true;
  }
  if (!holds_soon([=] { return request->is_complete(); })) return false;
  conclude(*request, ending, status);
  return true;
}

}  // namespace

void wait_for_pending(MPI_Request *request, MPI_Status *status) {
  require_running();
  RequestObject *object = find_active(*request, "request");
  if (object == nullptr) return set_empty_status(status);
  await(*object);
  conclude(*object, request, status);
}

bool test_pending(MPI_Request *request, MPI_Status *status) {
  require_running();
  return test_one(*request, request, status);
}

void request_get_status(MPI_Request request, int *flag, MPI_Status *status) {
  *flag = 1;
  if (!test_one(request, nullptr, status)) *flag = 0;
}

void waitall(int count, MPI_Request array_of_requests[], MPI_Status array_of_statuses[]) {
  Batch batch(count, array_of_requests);
  batch.await_all();
  batch.conclude_all(array_of_statuses);
}

void testall(int count, MPI_Request array_of_requests[], int *flag,
             MPI_Status array_of_statuses[]) {
  Batch(count, array_of_requests).test_all(flag, array_of_statuses);
}

void request_get_status_all(int count, const MPI_Request array_of_requests[], int *flag,
                            MPI_Status array_of_statuses[]) {
  Batch(count, array_of_requests).test_all(flag, array_of_statuses);
}

void waitany(int count, MPI_Request array_of_requests[], int *index, MPI_Status *status) {
  Batch batch(count, array_of_requests);
  batch.await_any();
  batch.conclude_any(index, status);
}

void testany(int count, MPI_Request array_of_requests[], int *index, int *flag,
             MPI_Status *status) {
  Batch(count, array_of_requests).test_any(index, flag, status);
}

void request_get_status_any(int count, const MPI_Request array_of_requests[], int *index, int *flag,
                            MPI_Status *status) {
  Batch(count, array_of_requests).test_any(index, flag, status);
}

void waitsome(int incount, MPI_Request array_of_requests[], int *outcount, int array_of_indices[],
              MPI_Status array_of_statuses[]) {
  Batch batch(incount, array_of_requests);
  batch.await_any();
  batch.conclude_some(outcount, array_of_indices, array_of_statuses);
}

void testsome(int incount, MPI_Request array_of_requests[], int *outcount, int array_of_indices[],
              MPI_Status array_of_statuses[]) {
  Batch batch(incount, array_of_requests);
  transport::poll();
  batch.conclude_some(outcount, array_of_indices, array_of_statuses);
}

void request_get_status_some(int incount, const MPI_Request array_of_requests[], int *outcount,
                             int array_of_indices[], MPI_Status array_of_statuses[]) {
  Batch batch(incount, array_of_requests);
  transport::poll();
  batch.conclude_some(outcount, array_of_indices, array_of_statuses);
}

}  // namespace transom::shim
