#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "base/pool.hpp"
#include "rma/routes/wire.hpp"
#include "transport/rdma.hpp"

namespace transom::rma {

/// An origin's end of the RDMA route to one target: the keys that it has fetched, and the
/// operations under way. Those count as finished in the order of their start.
class RdmaLink {
 public:
  /// What the target has said about one of its regions.
  struct Access {
    Range range;
    /// The address there of the window's byte 0.
    std::uint64_t base = 0;
    /// Empty if the region is not registered.
    std::optional<transport::rdma::RemoteKey> key;
  };

  explicit RdmaLink(Destination destination) : destination_(destination) {}

  int peer() const { return destination_.peer(); }
  /// Null if the target has said nothing of this byte. It is then asked, unless a question is open.
  const Access *find_or_ask(std::int64_t offset) NEEDS_ENGINE_LOCK;
  /// Does nothing while a question is open. Wanting stripes ends the target's adapter atomics.
  void ask(std::int64_t offset, Atomicity wanted) NEEDS_ENGINE_LOCK;
  /// Whether the target has said that no origin applies adapter atomics there any more.
  bool have_atomics_ended() const NEEDS_ENGINE_LOCK { return atomicity_ == Atomicity::stripes; }
  bool is_asking() const { return is_asking_; }
  void learn_key(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;
  /// The target hears of it once the operations under way have ended.
  void return_key(const Header &revocation) NEEDS_ENGINE_LOCK;

  /// An atomic's old value goes to `result`, unless that is null.
  void start(transport::rdma::WorkRequest operation, std::byte *result = nullptr) NEEDS_ENGINE_LOCK;
  /// Completes with the operation that was started last. Null if that has finished.
  RequestPtr request_for_last(int rank) NEEDS_ENGINE_LOCK;
  /// Whether flow control lets another transfer start.
  bool has_room() const NEEDS_ENGINE_LOCK { return under_way_.size() < most_under_way; }

  bool is_settled() const NEEDS_ENGINE_LOCK { return under_way_.empty() && !has_unflushed_writes_; }
  std::uint32_t local_goal() const NEEDS_ENGINE_LOCK { return started_; }
  /// The end of a put or an atomic does not say that it is in memory, so this starts a flush.
  std::uint32_t remote_goal() NEEDS_ENGINE_LOCK;
  bool has_met(std::uint32_t goal) const { return has_reached(finished_, goal); }

 private:
  static constexpr std::size_t most_under_way = 1024;

  struct UnderWay final : transport::rdma::Observer {
    explicit UnderWay(RdmaLink &link) : link(link) {}
    void on_done() override NEEDS_ENGINE_LOCK;

    RdmaLink &link;
    bool is_done = false;
    std::uint64_t old_value = 0;
    std::byte *result = nullptr;
    RequestPtr request;
    /// Not zero if the target awaits this operation's end to take a key back.
    std::int64_t revocation = 0;
  };

  UnderWay &add() NEEDS_ENGINE_LOCK;
  void retire() NEEDS_ENGINE_LOCK;

  Destination destination_;
  std::atomic<bool> is_asking_{false};
  Atomicity atomicity_ = Atomicity::adapter;
  bool has_unflushed_writes_ = false;
  std::uint64_t last_write_address_ = 0;
  transport::rdma::RemoteKey last_write_key_ = 0;
  std::uint32_t started_ = 0;
  std::atomic<std::uint32_t> finished_{0};
  /// By the start of the region.
  std::map<std::int64_t, Access> regions_;
  PooledList<UnderWay> under_way_;
};

}  // namespace transom::rma
