#include "transport/single_copy.hpp"

#include "base/settings.hpp"
#include "transport/state.hpp"

namespace transom::transport::single_copy {
namespace {

template <class Copy>
bool visit(int peer, Copy copy) {
  if (!may_reach(peer)) return false;
  memory::Gate &gate = state->table[peer].mailbox->gate;
  std::atomic<Reach> &reach = state->reach[peer];
  if (reach == Reach::untried) reach = gate.leads_to_owner() ? Reach::proven : Reach::denied;
  if (reach == Reach::denied) return false;
  const memory::Gate::Outcome outcome = copy(gate);
  if (outcome == memory::Gate::Outcome::denied) reach = Reach::denied;
  return outcome == memory::Gate::Outcome::copied;
}

}  // namespace

bool may_reach(int peer) {
  // A process of another job may exit alone, and leave its number to a stranger.
  return peer < state->size && peer != state->rank && state->table[peer].mailbox != nullptr &&
         state->reach[peer] != Reach::denied &&
         static_cast<settings::SingleCopy>(settings::single_copy.value()) !=
             settings::SingleCopy::off;
}

bool read(int peer, std::uint64_t address, std::span<std::byte> to) {
  return visit(peer, [&](memory::Gate &gate) { return gate.read(address, to); });
}

bool write(int peer, std::uint64_t address, std::span<const std::byte> from) {
  return visit(peer, [&](memory::Gate &gate) { return gate.write(address, from); });
}

bool is_idle(int peer) {
  const Mailbox &mailbox = *state->table[peer].mailbox;
  return !is_oversubscribed() && mailbox.is_attended.load(std::memory_order_relaxed);
}

}  // namespace transom::transport::single_copy
