#include "comm/point_to_point.hpp"

#include "comm/protocol.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

std::optional<Probed> look(const Address &from, Probing probing) {
  if (from.peer == no_process) return Probed{};
  const transport::EngineLock lock;
  Arrival *arrival = lane_of(from.context, from.peer).find_arrival(from.tag);
  if (arrival == nullptr) return std::nullopt;
  if (probing == Probing::peek) return Probed{arrival->from, arrival->bytes};
  arrival->unlink();
  return Probed{arrival->from, arrival->bytes, arrival};
}

}  // namespace

[[gnu::flatten]] std::optional<Probed> try_probe(const Address &from, Probing probing) {
  const auto seen = arrival_count.load(std::memory_order_acquire);
  if (auto found = look(from, probing)) return found;
  transport::poll();
  if (arrival_count.load(std::memory_order_acquire) == seen) return std::nullopt;
  return look(from, probing);
}

Probed probe(const Communicator &communicator, const Address &from, Probing probing) {
  for (;;) {
    const auto seen = arrival_count.load(std::memory_order_acquire);
    if (const auto found = look(from, probing)) return *found;
    transport::wait_until(
        [=] { return arrival_count.load(std::memory_order_acquire) != seen; },
        [&] { return text("for a message from ", describe(&communicator, from)); },
        [&] { return from.peer != any_source ? std::vector{from.peer} : std::vector<int>(); });
  }
}

}  // namespace transom::comm
