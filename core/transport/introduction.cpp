#include "transport/introduction.hpp"

#include <algorithm>
#include <mutex>

#include "transport/lifecycle.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

/// A job of one rank or of one host starts without some of what foreign processes need.
void start_missing_parts(bool needs_network, bool needs_lifelines) {
  static std::mutex mutex;
  const std::lock_guard guard(mutex);
  if (needs_network && !state->network) state->open_network();
  if (needs_lifelines && !state->connections.lifelines) {
    state->connections.lifelines = std::make_unique<Lifelines>(Connections::on_hang_up);
  }
  state->has_met_other_jobs = true;
  start_progress_thread();
}

bool is_first_neighbour_in(std::span<const int> group) {
  return state->rank == *std::ranges::find_if(group, [](int peer) {
           return peer < state->size && is_on_this_host(peer);
         });
}

}  // namespace

Introduction::Introduction(std::span<const int> own_group)
    : is_giver_(is_first_neighbour_in(own_group)) {}

Introduction::~Introduction() {
  const EngineLock lock;
  for (const int peer : peers_) {
    if (is_kept_) {
      release_connection(peer);
    } else if (peer >= state->size) {
      state->connections.withdraw(peer);
    }
  }
}

Contact Introduction::contact() {
  host_key_ = state->host_keys.own_key();
  if (is_giver_) handover_ = std::make_unique<Handover>();
  return {name_of(state->rank), host_key_, state->host.own_local_rank(),
          state->host.mailboxes().size(),
          handover_ ? handover_->invitation() : Handover::Invitation{}};
}

bool Introduction::is_foreign_neighbour(const Contact &contact) const {
  return contact.name.job != state->job && contact.host_key == host_key_;
}

std::string Introduction::prepare(std::vector<Contact> contacts) {
  contacts_ = std::move(contacts);
  bool needs_network = false;
  for (const Contact &contact : contacts_) {
    needs_network |= contact.name.job != state->job && contact.host_key != host_key_;
    if (is_foreign_neighbour(contact) && contact.invitation.socket[0] != '\0') {
      requests_.emplace_back(&contact, Handover::ask(contact.invitation, false));
    }
  }
  start_missing_parts(needs_network, !requests_.empty());
  return needs_network ? state->network->card() : "";
}

void Introduction::connect(std::span<const std::string> cards, void (*on_new_peer)(int peer)) {
  // A failure closes the socket, so that no taker waits for ever.
  if (const auto handover = std::move(handover_); handover && !requests_.empty()) {
    const auto takers = std::ranges::count_if(
        contacts_, [this](const Contact &contact) { return is_foreign_neighbour(contact); });
    handover->give(std::array{memory::host_file::own().descriptor(), own_lifeline()},
                   static_cast<int>(takers));
  }
  std::map<std::uint64_t, std::unique_ptr<NeighbourJob>> neighbours;
  for (const auto &[giver, connection] : requests_) {
    std::vector<FileDescriptor> taken = Handover::take(connection, 2);
    neighbours[giver->name.job] = std::make_unique<NeighbourJob>(
        std::move(taken[0]), std::move(taken[1]), giver->local_ranks);
  }
  std::vector<int> hosts;
  hosts.reserve(contacts_.size());
  for (const Contact &each : contacts_) hosts.push_back(state->host_keys.number_of(each.host_key));

  const EngineLock lock;
  Connections &connections = state->connections;
  connections.remove_lingering();
  for (std::size_t at = 0; at < contacts_.size(); ++at) {
    const auto &[job, rank] = contacts_[at].name;
    if (job == state->job) {
      peers_.push_back(static_cast<int>(rank));
      continue;
    }
    if (is_foreign_neighbour(contacts_[at]) && !connections.has_neighbour(job)) {
      connections.add_neighbour(job, neighbours.at(job));
    }
    const auto [peer, is_new] =
        connections.add(contacts_[at].name, hosts[at], contacts_[at].local_rank, cards[at]);
    peers_.push_back(peer);
    if (is_new) on_new_peer(peer);
  }
}

const std::vector<int> &Introduction::keep() {
  is_kept_ = true;
  return peers_;
}

}  // namespace transom::transport
