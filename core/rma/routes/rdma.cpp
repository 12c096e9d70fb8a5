#include "rma/routes/rdma.hpp"

#include <algorithm>

#include "datatype/runs.hpp"

namespace transom::rma {
namespace {

using Kind = transport::rdma::WorkRequest::Kind;

/// Up to this size, a message costs less than waiting for a lock, a key or a flush.
constexpr std::int64_t most_hasty_bytes = 32 << 10;
/// Each block takes a packet of its own, so shorter ones are better packed into a message.
constexpr std::int64_t least_block_bytes = 4 << 10;

/// The blocks that hold the first `bytes` of some data. Empty if there are more than `most`.
PooledVector<Range> blocks_of(const datatype::Datatype &type, std::int64_t count,
                              std::int64_t bytes, std::int64_t most) {
  PooledVector<Range> blocks;
  if (type.is_dense()) return {Range{0, bytes}};
  datatype::all_runs(type, count, [&](std::int64_t first, std::int64_t length) {
    length = std::min(length, bytes);
    if (blocks.empty() || blocks.back().end != first) blocks.push_back({first, first});
    blocks.back().end += length;
    bytes -= length;
    return bytes != 0 && std::ssize(blocks) <= most;
  });
  if (std::ssize(blocks) > most) blocks.clear();
  return blocks;
}

}  // namespace

bool RdmaRoute::may_start(Target &target) {
  const Link *link = target.state().link.get();
  return (link == nullptr || link->lets_rdma_pass()) &&
         outstanding_.rdma_link_to(target).has_room();
}

/// Waits for whatever keeps an operation from starting now.
void RdmaRoute::await_readiness(Target &target) {
  const RdmaLink *rdma_link = nullptr;
  bool must_settle = false;
  {
    const transport::EngineLock lock;
    rdma_link = &outstanding_.rdma_link_to(target);
    must_settle = !may_start(target);
  }
  if (must_settle) outstanding_.settle(target, Completion::remote);
  transport::wait_until(
      [&] { return !rdma_link->is_asking(); },
      [&] { return text("on ", members_.description(), ", for a key from target ", target.rank); });
}

RdmaRoute::Attempt RdmaRoute::try_start(Target &target, const Transfer &transfer,
                                        const Place &place) {
  const bool is_put = transfer.action == Action::put;
  const datatype::Buffer &local = is_put ? transfer.origin : transfer.result;
  const std::int64_t bytes = transfer.moved_bytes();
  const std::int64_t least = transport::rdma::least_bytes(members_.peer_of(target.rank));
  if (bytes < least) return Attempt::unsuited;
  const std::int64_t most = std::max<std::int64_t>(1, bytes / std::max(least, least_block_bytes));
  auto theirs = blocks_of(*transfer.target_type, transfer.target_count, bytes, most);
  if (theirs.empty()) return Attempt::unsuited;
  auto ours = blocks_of(*local.type, local.count, bytes, most);
  if (ours.empty()) return Attempt::unsuited;

  RdmaLink &rdma_link = outstanding_.rdma_link_to(target);
  const RdmaLink::Access *access = rdma_link.find_or_ask(place.touched.first);
  if (access == nullptr) return Attempt::too_early;
  // A key's range is exact until the key is given back, so this is the check of the bounds.
  if (!access->key || !access->range.contains(place.touched)) return Attempt::unsuited;
  if (!may_start(target)) return Attempt::too_early;

  outstanding_.add(target);
  for (auto here = ours.begin(), there = theirs.begin(); here != ours.end();) {
    const std::int64_t length = std::min(here->size(), there->size());
    rdma_link.start({.kind = is_put ? Kind::put : Kind::get,
                     .local = {pointer_to(address_of(local.address) + here->first),
                               static_cast<std::size_t>(length)},
                     .remote_address = access->base + place.offset + there->first,
                     .key = *access->key});
    if ((here->first += length) == here->end) ++here;
    if ((there->first += length) == there->end) ++there;
  }
  return Attempt::started;
}

RequestPtr RdmaRoute::issue(Target &target, const Transfer &transfer, const Place &place,
                            Purpose purpose) {
  const bool is_hasty = transfer.moved_bytes() <= most_hasty_bytes;
  if (transfer.is_atomic() || !transport::rdma::may_have_adapter() ||
      (is_hasty && purpose.is_notified)) {
    return messaged_.issue(target, transfer, place, purpose);
  }
  // Another thread may have been asking about another region, so the first wait may not do.
  for (int waits = 0;; ++waits) {
    bool is_busy = false;
    {
      const transport::EngineLock lock;
      const Attempt attempt = try_start(target, transfer, place);
      if (attempt == Attempt::started) {
        return purpose.wants_request ? target.state().rdma_link->request_for_last(target.rank)
                                     : nullptr;
      }
      if (attempt == Attempt::unsuited) break;
      is_busy = !target.state().rdma_link->has_room();
    }
    if ((is_hasty && !is_busy) || waits == 2) break;
    if (!is_busy) bounds_.check(target, transfer, place);
    await_readiness(target);
  }
  return messaged_.issue(target, transfer, place, purpose);
}

void RdmaRoute::lock(Target &target, const LockRequest &request) {
  messaged_.lock(target, request);
}

}  // namespace transom::rma
