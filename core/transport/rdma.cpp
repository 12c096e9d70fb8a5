#include "transport/rdma.hpp"

#include "transport/state.hpp"

namespace transom::transport {

bool has_rdma_to(int peer) {
  return state->table[peer].mailbox == nullptr && state->network->has_rdma_to(peer);
}

std::unique_ptr<Registration> register_memory(std::span<std::byte> memory, Reach reach) {
  return state->network ? state->network->register_memory(memory, reach) : nullptr;
}

void start_copy(RemoteCopy copy) { state->network->start_copy(std::move(copy)); }

}  // namespace transom::transport
