// Accumulates on 64-bit integers, by the target's adapter. It adds and it swaps on a match; other
// operations are loops of those.
#include <vector>

#include "datatype/kernels.hpp"
#include "datatype/runs.hpp"
#include "datatype/transfer.hpp"
#include "rma/routes/rdma.hpp"

namespace transom::rma {
namespace {

constexpr std::int64_t word_bytes = sizeof(std::uint64_t);
/// Each element takes packets of its own, where one message carries thousands.
constexpr std::int64_t most_words = 32;

std::byte *bytes_of(std::uint64_t &word) { return reinterpret_cast<std::byte *>(&word); }

}  // namespace

/// Returns false if the adapter cannot reach this element, as every origin then finds.
bool RdmaRoute::try_atomic(Target &target, std::int64_t offset,
                           transport::rdma::WorkRequest operation, std::byte *result) {
  const Transfer word{Action::get, target.rank, 0, word_bytes, &datatype::byte_type()};
  const Place place{offset, {offset, offset + word_bytes}};
  for (int waits = 0;; ++waits) {
    {
      const transport::EngineLock lock;
      RdmaLink &rdma_link = outstanding_.rdma_link_to(target);
      if (rdma_link.have_atomics_ended()) return false;
      if (const RdmaLink::Access *access = rdma_link.find_or_ask(offset)) {
        operation.remote_address = access->base + offset;
        if (!access->key || !access->range.contains(place.touched) ||
            operation.remote_address % word_bytes != 0) {
          return false;
        }
        if (may_start(target)) {
          operation.key = *access->key;
          outstanding_.add(target);
          rdma_link.start(operation, result);
          return true;
        }
      } else if (const auto &directory = target.state().directory; directory && waits != 0) {
        // The region may be gone, and the check below must then ask again.
        directory->forget_region(offset);
      }
    }
    if (waits != 0) bounds_.check(target, word, place);
    await_readiness(target);
  }
}

bool RdmaRoute::try_update(Target &target, const Transfer &transfer, const Element &element) {
  using datatype::Operation;
  using Kind = transport::rdma::WorkRequest::Kind;
  const auto add = [&](std::uint64_t operand, std::byte *result) {
    return try_atomic(target, element.offset, {.kind = Kind::fetch_add, .operand = operand},
                      result);
  };
  const auto swap = [&](std::uint64_t expected, std::uint64_t operand, std::byte *result) {
    return try_atomic(target, element.offset,
                      {.kind = Kind::compare_swap, .operand = operand, .expected = expected},
                      result);
  };
  std::uint64_t seen = 0;
  if (transfer.action == Action::compare_and_swap) {
    std::memcpy(&seen, transfer.compare, sizeof seen);
    return swap(seen, element.operand, element.result);
  }
  if (element.operation == Operation::sum) return add(element.operand, element.result);
  if (element.operation == Operation::no_op) return add(0, element.result);

  if (!add(0, bytes_of(seen))) return false;
  outstanding_.settle(target, Completion::local);
  const auto kernel = datatype::scalar_kernel(transfer.target_type->element(), element.operation);
  while (true) {
    const std::uint64_t expected = seen;
    std::uint64_t wanted = seen;
    kernel(bytes_of(wanted), reinterpret_cast<const std::byte *>(&element.operand));
    if (wanted == expected) break;
    if (!swap(expected, wanted, bytes_of(seen))) return false;
    outstanding_.settle(target, Completion::local);
    if (seen == expected) break;
  }
  if (element.result != nullptr) std::memcpy(element.result, &seen, sizeof seen);
  return true;
}

/// Whether the target's adapter is to apply an accumulate. A long one ends that for all origins.
bool RdmaRoute::keeps_atomics(Target &target, const Transfer &transfer, const Place &place) {
  while (true) {
    {
      const transport::EngineLock lock;
      RdmaLink &rdma_link = outstanding_.rdma_link_to(target);
      if (rdma_link.have_atomics_ended()) return false;
      if (transfer.moved_bytes() <= most_words * word_bytes) return true;
      rdma_link.ask(place.touched.first, Atomicity::stripes);
    }
    await_readiness(target);
  }
}

RequestPtr RdmaRoute::issue_atomics(Target &target, const Transfer &transfer, const Place &place,
                                    Purpose purpose) {
  bounds_.check(target, transfer, place);
  if (!keeps_atomics(target, transfer, place))
    return target.route->issue(target, transfer, place, purpose);
  const datatype::Datatype &basic = *transfer.target_type->basic();
  const std::int64_t operand_bytes = transfer.origin.bytes();
  const std::int64_t bytes = transfer.moved_bytes();
  PooledVector<std::uint64_t> operands(operand_bytes / word_bytes);
  if (operand_bytes != 0) datatype::pack(transfer.origin, 0, bytes_of(operands[0]), operand_bytes);
  const bool is_staged = transfer.fetches() && !transfer.result.type->is_dense();
  std::vector<std::byte> staged(is_staged ? bytes : 0);
  std::byte *results = is_staged ? staged.data() : transfer.result.address;

  std::int64_t done = 0;
  bool has_fallen_back = false;
  const auto update = [&](std::int64_t offset) {
    const bool changes = done < operand_bytes;
    const Element element{offset, changes ? transfer.operation : datatype::Operation::no_op,
                          changes ? operands[done / word_bytes] : 0,
                          transfer.fetches() ? results + done : nullptr};
    done += word_bytes;
    if (try_update(target, transfer, element)) return;
    has_fallen_back = true;
    const Transfer single{.action = transfer.action,
                          .rank = target.rank,
                          .displacement = 0,
                          .target_count = 1,
                          .target_type = &basic,
                          .origin = {&element.operand, changes ? 1 : 0, basic},
                          .result = {element.result, transfer.fetches() ? 1 : 0, basic},
                          .operation = element.operation,
                          .compare = transfer.compare};
    target.route->issue(target, single, {offset, {offset, offset + word_bytes}}, {});
  };
  datatype::all_runs(*transfer.target_type, transfer.target_count,
                     [&](std::int64_t first, std::int64_t length) {
                       for (std::int64_t at = 0; at < length && done < bytes; at += word_bytes)
                         update(place.offset + first + at);
                       return done < bytes;
                     });

  if (is_staged || (purpose.wants_request && has_fallen_back)) {
    outstanding_.settle(target, Completion::local);
    if (is_staged) datatype::unpack(transfer.result, 0, staged.data(), bytes);
    return nullptr;
  }
  if (!purpose.wants_request) return nullptr;
  const transport::EngineLock lock;
  return target.state().rdma_link->request_for_last(target.rank);
}

}  // namespace transom::rma
