#pragma once

#include <atomic>

#include "sections/section.hpp"

// A collective applies one datatype to two buffers, or to a block for each rank, so no datatype can
// stand for its array sections. They are copied, and the copies last as long as the operation.
namespace transom::fortran {

struct Copies;
struct WatchedCopies;

/// The contiguous copies of one call's array sections.
class Staging {
 public:
  enum class Lifetime { call, request, persistent_request };
  enum class Use { read, written };

  explicit Staging(Lifetime lifetime) : lifetime_(lifetime) {}
  Staging(const Staging &) = delete;
  Staging &operator=(const Staging &) = delete;
  ~Staging();

  /// The address to give to C: the array's own, unless it has gaps.
  void *add(const CFI_cdesc_t *array, Use use);

  /// Ends a blocking call.
  void copy_back();

  /// Leaves the copies to the calls that start and complete the request.
  void hand_to(int request);

 private:
  Lifetime lifetime_;
  Copies *copies_ = nullptr;  ///< Until the first section.
};

extern std::atomic<int> staged_request_count;

/// Surrounds a call that may start or complete requests, and keeps their copies in step.
class RequestWatch {
 public:
  enum class Call { starts, may_complete };

  RequestWatch(const int *requests, int count, Call call) {
    if (staged_request_count.load(std::memory_order_relaxed) != 0) [[unlikely]]
      watched_ = begin(requests, count, call);
  }
  RequestWatch(const RequestWatch &) = delete;
  RequestWatch &operator=(const RequestWatch &) = delete;
  ~RequestWatch() {
    if (watched_ != nullptr) [[unlikely]]
      end(watched_);
  }

 private:
  static WatchedCopies *begin(const int *requests, int count, Call call);
  static void end(WatchedCopies *watched);

  WatchedCopies *watched_ = nullptr;
};

}  // namespace transom::fortran
