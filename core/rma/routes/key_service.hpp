#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "rma/exposure.hpp"
#include "rma/routes/wire.hpp"
#include "transport/key_renewal.hpp"
#include "transport/rdma.hpp"

namespace transom::rma {

/// A target's end of the RDMA route. It registers a region when an origin first asks for its key,
/// and keeps it registered until each origin has given the key back.
class KeyService final : transport::KeyIssuer {
 public:
  KeyService(const Members &members, Exposure &exposure) : members_(members), exposure_(exposure) {}

  bool has_any() const { return has_any_.load(std::memory_order_relaxed); }
  /// Answers with the key to the region that holds a byte, or says that it has none.
  void hand_out(int origin, std::int64_t offset) NEEDS_ENGINE_LOCK;
  /// Asks for the keys to the region that starts there, if any are out.
  void revoke(std::int64_t first) NEEDS_ENGINE_LOCK;
  /// The same for each region whose registration leads to pages that are no longer its own.
  void revoke_stale() NEEDS_ENGINE_LOCK;
  /// Asks for all keys, and says with each later one that it is not for atomics.
  void end_adapter_atomics() NEEDS_ENGINE_LOCK;
  void take_back(int origin, std::int64_t revocation) NEEDS_ENGINE_LOCK;
  void await_returns() const WITHOUT_ENGINE_LOCK;
  /// From now on no call waits for a stale key of this window.
  void end_renewals() NEEDS_ENGINE_LOCK;
  /// Once no origin uses the window.
  void clear() NEEDS_ENGINE_LOCK;

 private:
  struct Registered {
    /// Null if the region could not be registered. It is not tried again, because all origins must
    /// apply their accumulates alike.
    std::shared_ptr<transport::rdma::Registration> registration;
    std::set<int> holders;
  };

  struct Question {
    int origin;
    std::int64_t offset;
  };

  bool recall_stale_keys() override NEEDS_ENGINE_LOCK;
  std::shared_ptr<transport::rdma::Registration> register_region(Range range) NEEDS_ENGINE_LOCK;

  const Members &members_;
  Exposure &exposure_;
  /// By the start of the region.
  std::map<std::int64_t, Registered> regions_;
  /// By the number of their revocation.
  std::map<std::int64_t, Registered> revoked_;
  /// Those that came while a revoked key was out.
  std::vector<Question> postponed_;
  /// What the keys allow. Only the origins of a hinted window make use of the adapter.
  Atomicity atomicity_ = Atomicity::adapter;
  bool is_ending_ = false;
  std::int64_t revocations_ = 0;
  std::uint64_t replacements_seen_ = 0;
  std::atomic<bool> has_any_{false};
  std::atomic<bool> awaits_returns_{false};
};

}  // namespace transom::rma
