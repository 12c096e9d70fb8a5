#include "rma/routes/rdma_link.hpp"

namespace transom::rma {

namespace rdma = transport::rdma;

const RdmaLink::Access *RdmaLink::find_or_ask(std::int64_t offset) {
  if (const auto after = regions_.upper_bound(offset); after != regions_.begin()) {
    const Access &access = std::prev(after)->second;
    if (offset < access.range.end) return &access;
  }
  ask(offset, Atomicity::adapter);
  return nullptr;
}

void RdmaLink::ask(std::int64_t offset, Atomicity wanted) {
  if (is_asking_) return;
  // The greeting goes first, so the connection is settled by the time that the answer comes.
  rdma::connect(peer());
  is_asking_ = true;
  destination_.send(
      {.verb = Verb::find_key, .variant = static_cast<std::uint8_t>(wanted), .offset = offset},
      transport::Urgency::deferred);
}

void RdmaLink::learn_key(const Header &header, const transport::Fragment &fragment) {
  Access access{.range = {header.offset, header.count}, .key = {}};
  if (fragment.payload.size() >= sizeof access.base && rdma::is_connected(peer())) {
    std::memcpy(&access.base, fragment.payload.data(), sizeof access.base);
    access.key = rdma::unpack_key(fragment.payload.subspan(sizeof access.base));
  }
  if (!access.range.is_empty()) regions_.insert_or_assign(access.range.first, access);
  atomicity_ = header.atomicity();
  is_asking_ = false;
}

void RdmaLink::return_key(const Header &revocation) {
  regions_.erase(revocation.offset);
  remote_goal();
  UnderWay &marker = add();
  marker.revocation = revocation.count;
  marker.on_done();
}

RdmaLink::UnderWay &RdmaLink::add() {
  UnderWay &entry = under_way_.emplace_back(*this);
  ++started_;
  return entry;
}

void RdmaLink::start(rdma::WorkRequest operation, std::byte *result) {
  UnderWay &entry = add();
  entry.result = result;
  operation.peer = peer();
  operation.old_value = &entry.old_value;
  if (operation.may_write()) {
    has_unflushed_writes_ = true;
    last_write_address_ = operation.remote_address;
    last_write_key_ = operation.key;
  }
  if (rdma::start(operation, entry)) entry.on_done();
}

RequestPtr RdmaLink::request_for_last(int rank) {
  if (under_way_.empty()) return nullptr;
  // Another thread may have started an operation since, with a request of its own.
  if (under_way_.back().request) add().is_done = true;
  return under_way_.back().request = new_request_for(rank);
}

std::uint32_t RdmaLink::remote_goal() {
  if (std::exchange(has_unflushed_writes_, false)) {
    start({.kind = rdma::WorkRequest::Kind::flush,
           .remote_address = last_write_address_,
           .key = last_write_key_});
  }
  return started_;
}

void RdmaLink::UnderWay::on_done() {
  if (result != nullptr) std::memcpy(result, &old_value, sizeof old_value);
  is_done = true;
  link.retire();
}

void RdmaLink::retire() {
  std::uint32_t finished = finished_.load(std::memory_order_relaxed);
  for (; !under_way_.empty() && under_way_.front().is_done; under_way_.pop_front(), ++finished) {
    const UnderWay &entry = under_way_.front();
    if (entry.request) entry.request->complete();
    if (entry.revocation != 0) {
      destination_.send({.verb = Verb::key_returned, .count = entry.revocation},
                        transport::Urgency::urgent);
    }
  }
  finished_.store(finished, std::memory_order_release);
}

}  // namespace transom::rma
