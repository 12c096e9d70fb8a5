#include "transport/engine.hpp"

#include "base/sockets.hpp"
#include "transport/lifecycle.hpp"
#include "transport/state.hpp"

namespace transom::transport {

State *state = nullptr;
alignas(cache_line) constinit BiasedLock engine_mutex;

State::State(bootstrap::Bootstrap &launcher)
    : launcher(launcher),
      rank(launcher.rank()),
      size(launcher.size()),
      table(size),
      host(launcher),
      host_keys(launcher, host.own_local_rank() == 0, job_spans_hosts()),
      job(join_job()),
      shared(host, {job, rank}) {
  for (int peer = 0; peer < size; ++peer) {
    table[peer] = {.channel = network.get(), .host = launcher.host_of(peer)};
  }
  for (int local_rank = 0; local_rank < host.mailboxes().size(); ++local_rank) {
    Process &neighbour = table[host.members()[local_rank]];
    neighbour.channel = &shared;
    neighbour.mailbox = &host.mailboxes()[local_rank];
  }
}

void State::open_network() {
  network = std::make_unique<NetworkChannel>(
      launcher,
      [&](Fabric::Listener &listener) {
        return open_ucx(listener, std::max(1, size - static_cast<int>(host.members().size())));
      },
      deliver);
}

/// Returns the job's id, which its first rank chooses.
std::uint64_t State::join_job() {
  constexpr const char *id_key = "job";
  if (job_spans_hosts()) open_network();
  std::string id = rank == 0 ? random_digits(32) : "";
  if (size > 1) {
    if (rank == 0) launcher.put(id_key, id);
    launcher.fence();
    if (rank != 0) id = launcher.get(0, id_key);
  }
  host.join(launcher);
  return hash_of(id) | 1;
}

void start(bootstrap::Bootstrap &launcher) {
  state = new State(launcher);
  set_receiver(Protocol::departure, state->departures);
}

int rank() { return state->rank; }

int size() { return state->size; }

int host_of(int peer) { return state->table[peer].host; }

bool has_other_hosts() { return static_cast<bool>(state->network); }

memory::SharedFile &file_of(int peer) {
  return peer < state->size ? memory::host_file::own() : state->table[peer].foreign->job->file;
}

// The analysis knows the lock only as a name, and not the mutex behind it.
EngineLock::EngineLock() TRANSOM_THREAD_SAFETY(no_thread_safety_analysis) { engine_mutex.lock(); }

EngineLock::~EngineLock() TRANSOM_THREAD_SAFETY(no_thread_safety_analysis) {
  engine_mutex.unlock();
  // A thread takes the lock after it announces a sleep, so no fence is needed here.
  if (state != nullptr) state->host.own_mailbox().waiters.ring();
}

void set_receiver(Protocol protocol, Receiver &receiver) {
  state->receivers[static_cast<int>(protocol)] = &receiver;
}

void deliver(Protocol protocol, const Fragment &fragment) {
  state->receivers[static_cast<int>(protocol)]->receive(fragment);
}

bool send(const Envelope &envelope, const datatype::Buffer &data, SendObserver *observer) {
  Channel *channel = state->table[envelope.peer].channel;
  return channel == nullptr || state->outbox.send(*channel, envelope, data, observer);
}

void send(const Envelope &envelope) { send(envelope, {}); }

bool try_send(const Envelope &envelope, const datatype::Buffer &data) {
  std::int64_t offset = 0;
  Channel *channel = state->table[envelope.peer].channel;
  return data.bytes() <= undivided_bytes && !state->outbox.holds_any_for(envelope.peer) &&
         channel != nullptr && channel->send(envelope, data, offset);
}

void add_task(Task &task) { state->tasks.push_back(&task); }

void set_pending_service(Service *service) {
  state->service = service;
  if (service != nullptr) wake_service(state->rank);
}

void wake(int peer) { state->table[peer].mailbox->waiters.ring(); }

void wake_service(int peer) { state->table[peer].mailbox->progress_thread.ring(); }

}  // namespace transom::transport
