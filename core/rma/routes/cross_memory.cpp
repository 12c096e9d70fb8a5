#include "rma/routes/cross_memory.hpp"

#include "base/mapping.hpp"
#include "transport/single_copy.hpp"

namespace transom::rma::cross_memory {
namespace {

/// Shorter ones gain more by travelling together than by a copy less.
constexpr std::int64_t least_bytes = 512;
constexpr std::int32_t copies_per_report = 16;
constexpr std::int64_t bytes_per_report = 256 << 10;

const datatype::Buffer &own_side(const Transfer &transfer) {
  return transfer.action == Action::put ? transfer.origin : transfer.result;
}

/// The target cannot see these transfers, and needs to know when adoption would pay.
void report_now_and_then(const Members &members, Target &target, Range touched) {
  const transport::EngineLock lock;
  SingleCopies &copies = target.state().unreported_copies;
  copies.bytes += touched.size();
  if (++copies.count < copies_per_report && copies.bytes < bytes_per_report) return;
  const SingleCopies reported = std::exchange(copies, {});
  Destination(members, target.rank)
      .try_send({.verb = Verb::single_copies, .offset = touched.first, .count = touched.end},
                {&reported, sizeof reported});
}

}  // namespace

bool suits(const Members &members, const Target &target, const Transfer &transfer) {
  return !transfer.is_atomic() && transfer.target_bytes() >= least_bytes &&
         transfer.target_type->is_dense() && own_side(transfer).type->is_dense() &&
         own_side(transfer).bytes() == transfer.target_bytes() &&
         transport::single_copy::may_reach(members.peer_of(target.rank));
}

bool try_issue(const Members &members, Target &target, const Transfer &transfer,
               const Place &place) {
  const int peer = members.peer_of(target.rank);
  const std::uint64_t address = target.control->owners_base + place.offset;
  const std::span own(own_side(transfer).address, own_side(transfer).bytes());
  const bool is_copied = transfer.action == Action::put
                             ? transport::single_copy::write(peer, address, own)
                             : transport::single_copy::read(peer, address, own);
  if (is_copied) report_now_and_then(members, target, place.touched);
  return is_copied;
}

}  // namespace transom::rma::cross_memory
