#pragma once

#include <optional>
#include <vector>

#include "tools/checker/order/collectives.hpp"
#include "tools/checker/order/messages.hpp"

namespace transom::checker {

struct Operation;

/// What a request stands for.
struct Request {
  Call call{};
  bool is_persistent = false;
  bool is_active = false;
  /// The checker has acted on its completion, though the program has not yet freed it.
  bool is_seen_complete = false;

  std::optional<Endpoint> send{};
  bool is_synchronous = false;
  std::optional<Endpoint> receive{};
  std::optional<Exchange> exchange{};
  /// It involves files, other jobs or partitions, so it goes by the published clocks.
  bool is_opaque = false;
  /// Until that is complete at the origin.
  Operation *operation = nullptr;
};

/// Sends its letters, and posts its receive.
void activate(Request &request);
/// The library gives all requests that are complete at once the same handle. This replaces a handle
/// that is already in use.
Request &add_request(MPI_Request &handle, Request request);

// These take the lock themselves.
void start_requests(tools::Requests requests);
void free_request(MPI_Request handle);
void report_open_requests();

/// Lasts for a call that may complete requests.
class RequestWatch {
 public:
  /// Supplies statuses if the program ignores them.
  RequestWatch(tools::Requests requests, MPI_Status *&statuses);
  void finish(int code, bool has_succeeded);

 private:
  tools::Requests requests_;
  PooledVector<MPI_Request> handles_;
  PooledVector<MPI_Status> own_statuses_;
  const MPI_Status *statuses_;
};

}  // namespace transom::checker
