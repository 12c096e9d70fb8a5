#include "api/requests.hpp"
#include "c/errors/raising.hpp"
#include "c/requests/request_object.hpp"
#include "c/requests/status.hpp"
#include "transport/engine.hpp"

namespace transom::shim {
namespace {

class GeneralizedRequest final : public RequestObject {
 public:
  GeneralizedRequest(MPI_Grequest_query_function *query, MPI_Grequest_free_function *free,
                     MPI_Grequest_cancel_function *cancel, void *extra_state)
      : query_(query), free_(free), cancel_(cancel), extra_state_(extra_state) {}

  bool is_complete() const override { return (events_.load() & completed) != 0; }
  std::string subject() const override { return "a call of MPI_Grequest_complete"; }

  void report(MPI_Status *status) override {
    // The callback always gets a status, and may not change the caller's error field.
    MPI_Status filled{};
    set_empty_status(&filled);
    const int code = query_ != nullptr ? query_(extra_state_, &filled) : MPI_SUCCESS;
    set_status(status, filled.MPI_SOURCE, filled.MPI_TAG, status_bytes(filled),
               is_status_cancelled(filled));
    check(code, "query");
  }

  void cancel() override {
    if (cancel_ != nullptr) check(cancel_(extra_state_, is_complete() ? 1 : 0), "cancel");
  }

  void release() override {
    if (free_ != nullptr) check(free_(extra_state_), "free");
  }

  /// The handle stays live, since MPI_Grequest_complete still needs it.
  void abandon(MPI_Request handle) override {
    if ((events_.fetch_or(abandoned) & completed) != 0) take_request(handle)->release();
  }

  void complete(MPI_Request handle) {
    unsigned earlier = 0;
    {
      const transport::EngineLock lock;
      earlier = events_.fetch_or(completed);
    }
    if ((earlier & completed) != 0) fail(ErrorClass::request, "the request is complete already");
    if ((earlier & abandoned) != 0) take_request(handle)->release();
  }

 private:
  static constexpr unsigned completed = 1;
  static constexpr unsigned abandoned = 2;

  static void check(int code, const char *callback) {
    if (code != MPI_SUCCESS)
      throw callback_error(code, text("the ", callback, " callback of a generalized request"));
  }

  MPI_Grequest_query_function *query_;
  MPI_Grequest_free_function *free_;
  MPI_Grequest_cancel_function *cancel_;
  void *extra_state_;
  std::atomic<unsigned> events_{0};
};

}  // namespace

void grequest_start(MPI_Grequest_query_function *query_fn, MPI_Grequest_free_function *free_fn,
                    MPI_Grequest_cancel_function *cancel_fn, void *extra_state,
                    MPI_Request *request) {
  *request = publish<MPI_Request>(
      make_pooled<GeneralizedRequest>(query_fn, free_fn, cancel_fn, extra_state));
}

void grequest_complete(MPI_Request request) {
  auto *generalized = dynamic_cast<GeneralizedRequest *>(&lookup(request, "request"));
  if (generalized == nullptr)
    fail(ErrorClass::request, "the request does not come from MPI_Grequest_start");
  generalized->complete(request);
}

}  // namespace transom::shim
