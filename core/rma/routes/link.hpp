#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/pool.hpp"
#include "rma/routes/wire.hpp"

namespace transom::rma {

/// An origin's end of the messaged route to one target.
class Link final : private transport::SendObserver {
 public:
  /// What a wait needs to see. Operations that other threads issue later do not move it.
  struct Goal {
    std::uint32_t acknowledged;
    std::uint32_t sent;
    std::uint32_t fetched;
  };

  /// Where the answer to find_region goes.
  struct Query {
    RegionAnswer answer;
    std::atomic<bool> is_answered{false};
  };

  Link(std::shared_ptr<const Members> members, int rank);

  /// The request is null if it was not wanted, or if the transfer is locally complete already.
  RequestPtr send_transfer(const Transfer &transfer, std::int64_t offset,
                           bool wants_request) NEEDS_ENGINE_LOCK;
  void send_lock(LockKind kind) NEEDS_ENGINE_LOCK;
  void send_unlock(LockKind kind) NEEDS_ENGINE_LOCK;
  void send_post() NEEDS_ENGINE_LOCK;
  void send_complete() NEEDS_ENGINE_LOCK;
  void send_notify(int index, Range touched) NEEDS_ENGINE_LOCK;
  void find_region(std::int64_t address, Query &query) NEEDS_ENGINE_LOCK;

  /// Whether flow control lets this transfer go without a flush first.
  bool has_room_for(const Transfer &transfer) const NEEDS_ENGINE_LOCK;
  bool is_settled() const NEEDS_ENGINE_LOCK { return acknowledged_ == issued_; }
  /// The target may still be reading its memory for a reply when a later message takes effect.
  bool has_large_fetch() const NEEDS_ENGINE_LOCK {
    return !has_reached(fetched_, last_large_fetch_);
  }
  bool is_awaiting_lock() const { return !has_reached(acknowledged_, lock_sequence_); }
  /// The messages so far belong to an epoch that is over, so RDMA must not pass them.
  void hold_back_rdma() NEEDS_ENGINE_LOCK { rdma_sequence_ = issued_; }
  bool lets_rdma_pass() const NEEDS_ENGINE_LOCK {
    return !is_awaiting_lock() && has_reached(acknowledged_, rdma_sequence_);
  }

  /// The origin's buffers are free again.
  Goal local_goal() const NEEDS_ENGINE_LOCK {
    return {acknowledged_, sends_started_, fetches_started_};
  }
  /// The operations have taken effect. Asks the target to say so, if it will not anyway.
  Goal remote_goal() NEEDS_ENGINE_LOCK;
  void await(const Goal &goal) const WITHOUT_ENGINE_LOCK;
  void await_lock() const WITHOUT_ENGINE_LOCK;

  bool has_refusal() const NEEDS_ENGINE_LOCK { return refusal_.has_value(); }
  std::optional<Error> take_refusal() NEEDS_ENGINE_LOCK { return std::exchange(refusal_, {}); }

  void receive(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;

 private:
  struct Fetch {
    datatype::Buffer result;
    datatype::DatatypePtr type;
    std::int64_t expected;
    std::int64_t received;
    RequestPtr request;
  };

  bool issue(Header header, transport::Urgency urgency, const datatype::Buffer &data = {},
             SendObserver *observer = nullptr, int granule = 1) NEEDS_ENGINE_LOCK;
  void describe_type(const datatype::Datatype &type, Header &header) NEEDS_ENGINE_LOCK;
  void expect(const Transfer &transfer, std::int64_t bytes, RequestPtr request) NEEDS_ENGINE_LOCK;
  void finish_fetch() NEEDS_ENGINE_LOCK;
  void note_acknowledgement(std::uint32_t sequence) NEEDS_ENGINE_LOCK;
  void on_sent() override NEEDS_ENGINE_LOCK;
  void await_lock_unless(FunctionRef<bool()> is_done) const WITHOUT_ENGINE_LOCK;

  std::shared_ptr<const Members> members_;
  Destination destination_;
  int rank_;
  bool is_on_this_host_;
  std::uint32_t issued_ = 0;
  /// The last message whose acknowledgement is sure to come.
  std::uint32_t promised_ = 0;
  std::uint32_t rdma_sequence_ = 0;
  std::atomic<std::uint32_t> lock_sequence_{0};
  std::atomic<std::uint32_t> acknowledged_{0};
  std::int64_t unacknowledged_bytes_ = 0;

  std::uint32_t sends_started_ = 0;
  std::atomic<std::uint32_t> sent_{0};
  PooledList<RequestPtr> sends_;

  std::uint32_t fetches_started_ = 0;
  std::uint32_t last_large_fetch_ = 0;
  std::atomic<std::uint32_t> fetched_{0};
  PooledList<Fetch> fetches_;

  PooledList<Query *> queries_;
  /// One more than the serial number of each type that the target remembers.
  std::vector<std::uint64_t> layouts_;
  std::optional<Error> refusal_;
};

}  // namespace transom::rma
