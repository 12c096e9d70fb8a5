#include "tools/checker/order/requests.hpp"

#include <unordered_map>

#include "tools/checker/one_sided/operations.hpp"
#include "tools/checker/order/letters.hpp"

namespace transom::checker {
namespace {

Lasting<std::unordered_map<MPI_Request, Request>> open_requests;

/// A complete request with a handle of its own.
MPI_Request stand_in_for(MPI_Request complete) {
  auto *status = new MPI_Status{};
  PMPI_Wait(&complete, status);
  MPI_Request handle = MPI_REQUEST_NULL;
  PMPI_Grequest_start(
      [](void *kept, MPI_Status *result) {
        *result = *static_cast<MPI_Status *>(kept);
        return MPI_SUCCESS;
      },
      [](void *kept) {
        delete static_cast<MPI_Status *>(kept);
        return MPI_SUCCESS;
      },
      [](void *, int) { return MPI_SUCCESS; }, status, &handle);
  PMPI_Grequest_complete(handle);
  return handle;
}

/// Returns the exchange that must end, which needs a wait.
std::optional<Exchange> act_on_completion(Request &request, const MPI_Status *status) {
  int is_cancelled = 0;
  if (status != nullptr && request.receive) PMPI_Test_cancelled(status, &is_cancelled);
  if (request.receive) end_receive(*request.receive, is_cancelled != 0 ? nullptr : status);
  if (request.is_synchronous) end_synchronous_send(*request.send);
  if (request.is_opaque) acquire_published();
  if (request.operation != nullptr) complete_by_request(*request.operation);
  return request.exchange;
}

void complete_request(MPI_Request handle, const MPI_Status *status, bool stays_active) {
  std::optional<Exchange> exchange;
  {
    const Guard guard;
    const auto found = open_requests->find(handle);
    if (found == open_requests->end() || !found->second.is_active) return;
    Request &request = found->second;
    if (!std::exchange(request.is_seen_complete, true))
      exchange = act_on_completion(request, status);
    request.is_active = stays_active;
    if (!stays_active && !request.is_persistent) open_requests->erase(found);
  }
  if (exchange) end_exchange(*exchange);
}

}  // namespace

void activate(Request &request) {
  request.is_active = true;
  request.is_seen_complete = false;
  if (request.send) begin_send(*request.send);
  if (request.receive) begin_receive(*request.receive);
  if (request.is_opaque || (request.exchange && request.exchange->channel == 0)) {
    publish_clock();
  } else if (request.exchange) {
    send_letters(request.exchange->destinations, request.exchange->channel);
  }
}

Request &add_request(MPI_Request &handle, Request request) {
  int is_complete = 0;
  if (open_requests->contains(handle))
    PMPI_Request_get_status(handle, &is_complete, MPI_STATUS_IGNORE);
  if (is_complete != 0) handle = stand_in_for(handle);
  return open_requests->insert_or_assign(handle, std::move(request)).first->second;
}

void start_requests(tools::Requests requests) {
  const Guard guard;
  for (int index = 0; index < requests.count && requests.handles != nullptr; ++index) {
    const auto found = open_requests->find(requests.handles[index]);
    if (found != open_requests->end() && !found->second.is_active) activate(found->second);
  }
}

/// A receive that is freed stays among the open ones, since it may still match a message.
void free_request(MPI_Request handle) {
  const Guard guard;
  const auto entry = open_requests->extract(handle);
  if (entry && entry.mapped().operation != nullptr) entry.mapped().operation->request = nullptr;
}

void report_open_requests() {
  const Guard guard;
  for (const auto &[handle, request] : *open_requests) {
    if (!request.is_active) continue;
    report({"request left open",
            "at the end",
            {request.call.step(" made it")},
            "Missing: MPI_Wait, a successful MPI_Test, or MPI_Request_free."});
  }
}

RequestWatch::RequestWatch(tools::Requests requests, MPI_Status *&statuses) : requests_(requests) {
  if (requests.count > 0 && requests.handles != nullptr)
    handles_.assign(requests.handles, requests.handles + requests.count);
  if (statuses == MPI_STATUS_IGNORE) {
    const bool is_one = requests.indices != nullptr && requests.listed == nullptr;
    own_statuses_.resize(is_one ? 1 : std::max<std::size_t>(handles_.size(), 1));
    statuses = own_statuses_.data();
  }
  statuses_ = statuses;
}

void RequestWatch::finish(int code, bool has_succeeded) {
  if (code != MPI_SUCCESS) {
    for (std::size_t index = 0; index < handles_.size(); ++index) {
      if (requests_.handles[index] == handles_[index]) continue;
      // The statuses may be in another order, so the messages' letters cannot be told apart.
      const bool is_in_order = requests_.indices == nullptr;
      complete_request(handles_[index], is_in_order ? &statuses_[index] : nullptr, false);
    }
    const Guard guard;
    return acquire_published();
  }
  const int listed = requests_.listed != nullptr ? *requests_.listed : 1;
  const int count = requests_.indices != nullptr ? listed : requests_.count;
  for (int at = 0; at < count && has_succeeded; ++at) {
    const int index = requests_.indices != nullptr ? requests_.indices[at] : at;
    if (index >= 0) complete_request(handles_[index], &statuses_[at], requests_.stay_active);
  }
}

}  // namespace transom::checker
