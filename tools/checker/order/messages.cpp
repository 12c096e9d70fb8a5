#include "tools/checker/order/messages.hpp"

#include <pthread.h>

#include "tools/checker/order/letters.hpp"

namespace transom::checker {
namespace {

/// Threads may reach the library in another order than they reached the checker.
class ThreadWitness {
 public:
  bool has_seen_many() {
    has_many_ = has_many_ || (has_one_ && first_ != pthread_self());
    if (!std::exchange(has_one_, true)) first_ = pthread_self();
    return has_many_;
  }

 private:
  pthread_t first_{};
  bool has_one_ = false;
  bool has_many_ = false;
};

constinit ThreadWitness senders;
constinit ThreadWitness receivers;
constinit std::uint64_t postings = 0;

std::optional<int> world_rank_of(const Endpoint &endpoint, int peer) {
  if (!endpoint.communicator) return std::nullopt;
  const std::vector<int> &peers = endpoint.communicator->peers;
  return static_cast<std::size_t>(peer) < peers.size() ? std::optional(peers[peer]) : std::nullopt;
}

std::uint64_t channel_of(const Endpoint &endpoint, int tag) {
  return mix(endpoint.communicator->identity, tag, 'm');
}

std::size_t count_earlier_matches(const Endpoint &receive, const MPI_Status &status) {
  // Past this, any letter may be the right one.
  constexpr std::size_t most_searched = 256;
  std::size_t searched = 0;
  std::size_t matches = 0;
  for (const auto &[posting, other] : receive.communicator->receives) {
    if (posting >= receive.posting) break;
    if (++searched > most_searched) return SIZE_MAX;
    matches += (other.peer == MPI_ANY_SOURCE || other.peer == status.MPI_SOURCE) &&
               (other.tag == MPI_ANY_TAG || other.tag == status.MPI_TAG);
  }
  return matches;
}

}  // namespace

Endpoint endpoint_of(tools::Envelope envelope) {
  return {find_communicator(envelope.comm), envelope};
}

void begin_send(const Endpoint &send) {
  if (!send.communicator) return publish_clock();
  if (const auto rank = world_rank_of(send, send.envelope.peer)) {
    send_letters({&*rank, 1}, channel_of(send, send.envelope.tag),
                 senders.has_seen_many() ? may_be_out_of_order : 0);
  }
}

void end_synchronous_send(const Endpoint &send) {
  if (send.envelope.peer != MPI_PROC_NULL)
    acquire_published(world_rank_of(send, send.envelope.peer));
}

void begin_receive(Endpoint &receive) {
  publish_clock();
  receivers.has_seen_many();
  receive.posting = ++postings;
  if (receive.communicator) receive.communicator->receives[receive.posting] = receive.envelope;
}

void end_receive(Endpoint &receive, const MPI_Status *status, bool takes) {
  if (receive.communicator) receive.communicator->receives.erase(receive.posting);
  if (status == nullptr || status->MPI_SOURCE == MPI_PROC_NULL) return;
  if (receive.posting == 0) receive.posting = UINT64_MAX;
  const auto rank = world_rank_of(receive, status->MPI_SOURCE);
  if (!rank) return acquire_published();
  const std::size_t earlier =
      receivers.has_seen_many() ? SIZE_MAX : count_earlier_matches(receive, *status);
  if (!acquire_letter_of_message(*rank, channel_of(receive, status->MPI_TAG), earlier, takes))
    acquire_published(rank);
}

}  // namespace transom::checker
