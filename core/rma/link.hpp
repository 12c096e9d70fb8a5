#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "comm/request.hpp"
#include "rma/loans.hpp"
#include "rma/wire.hpp"

namespace transom::rma {

using RequestPtr = std::shared_ptr<comm::Request>;

/// An origin's end of the messaged route to one target. All but the const tests of goals need the
/// engine lock.
class Link final : private transport::SendObserver {
 public:
  /// What a wait needs to see. Operations that other threads issue later do not move it.
  struct Goal {
    std::uint32_t acknowledged;
    std::uint32_t sent;
    std::uint32_t fetched;
    std::uint32_t loans;
  };

  /// Where the answer to find_region goes.
  struct Query {
    RegionAnswer answer;
    std::atomic<bool> is_answered{false};
  };

  explicit Link(Address address) : address_(address) {}

  /// The request is null if it was not wanted, or if the transfer is locally complete already.
  RequestPtr send_transfer(const Transfer &transfer, std::int64_t offset, bool wants_request);
  void send_lock(LockKind kind, bool may_overtake);
  void send_unlock(LockKind kind);
  void send_complete();
  /// The target counts it only if `touched`, unless empty, is still attached there.
  void send_notify(int index, Range touched);
  void find_region(std::int64_t address, Query &query);

  /// Whether flow control lets this transfer go without a flush first.
  bool has_room_for(const Transfer &transfer) const;
  bool is_settled() const { return acknowledged_ == issued_ && borrower_.is_idle(); }
  /// A transfer may still be using the target's memory when a later message takes effect there.
  bool can_be_overtaken() const { return has_large_fetch() || !borrower_.is_idle(); }

  /// The origin's buffers are free again.
  Goal local_goal() const {
    return {acknowledged_, sends_started_, fetches_started_, borrower_.started()};
  }
  /// The operations have taken effect. Asks the target to say so, if it will not anyway.
  Goal remote_goal();
  bool has_met(const Goal &goal) const {
    return has_reached(acknowledged_, goal.acknowledged) && has_reached(sent_, goal.sent) &&
           has_reached(fetched_, goal.fetched) && borrower_.has_finished(goal.loans);
  }
  bool is_awaiting_lock() const { return !has_reached(acknowledged_, lock_sequence_); }

  bool has_refusal() const { return refusal_.has_value(); }
  /// Throws, once, if the target refused an operation.
  void raise_refusal();

  void receive(const Header &header, const transport::Fragment &fragment);

 private:
  friend Borrower;

  struct Fetch {
    datatype::Buffer result;
    datatype::DatatypePtr type;
    std::int64_t expected;
    std::int64_t received;
    RequestPtr request;
  };

  bool issue(Header header, transport::Urgency urgency, const datatype::Buffer &data = {},
             SendObserver *observer = nullptr, int granule = 1);
  RequestPtr send_in_messages(const Transfer &transfer, std::int64_t offset, bool wants_request);
  bool has_large_fetch() const { return !has_reached(fetched_, last_large_fetch_); }
  void describe_type(const datatype::Datatype &type, Header &header);
  void expect(const Transfer &transfer, std::int64_t bytes, RequestPtr request);
  void finish_fetch();
  void on_sent() override;

  Address address_;
  std::uint32_t issued_ = 0;
  /// The last message whose acknowledgement is sure to come.
  std::uint32_t promised_ = 0;
  std::atomic<std::uint32_t> lock_sequence_{0};
  std::atomic<std::uint32_t> acknowledged_{0};
  std::int64_t unacknowledged_bytes_ = 0;

  std::uint32_t sends_started_ = 0;
  std::atomic<std::uint32_t> sent_{0};
  std::deque<RequestPtr> sends_;

  std::uint32_t fetches_started_ = 0;
  std::uint32_t last_large_fetch_ = 0;
  std::atomic<std::uint32_t> fetched_{0};
  std::deque<Fetch> fetches_;

  Borrower borrower_{*this};
  std::deque<Query *> queries_;
  /// The serial numbers of the types that the target remembers.
  std::array<std::uint64_t, layout_slots> layouts_{};
  std::optional<Error> refusal_;
};

}  // namespace transom::rma
