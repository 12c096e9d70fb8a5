#include "transport/engine.hpp"

#include "transport/lifecycle.hpp"
#include "transport/state.hpp"

namespace transom::transport {

State *state = nullptr;
alignas(cache_line) SpinLock engine_mutex;

State::State(bootstrap::Bootstrap &launcher)
    : launcher(launcher),
      rank(launcher.rank()),
      size(launcher.size()),
      host(launcher),
      shared(host, rank) {
  if (static_cast<int>(host.members().size()) != size) {
    network = std::make_unique<NetworkChannel>(
        launcher, [](Fabric::Listener &listener) { return open_ucx(listener); }, deliver);
  }
  if (size > 1) launcher.fence();
  host.join(launcher);
}

void start(bootstrap::Bootstrap &launcher) {
  state = new State(launcher);
  set_receiver(Protocol::departure, state->departures);
}

int rank() { return state->rank; }

int size() { return state->size; }

int host_of(int peer) { return state->launcher.host_of(peer); }

const std::vector<int> &ranks_on_this_host() { return state->host.members(); }

memory::SharedFile &file_of(int /*peer*/) { return memory::host_file::own(); }

EngineLock::EngineLock() { engine_mutex.lock(); }

EngineLock::~EngineLock() {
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
  return state->outbox.send(state->channel_to(envelope.peer), envelope, data, observer);
}

void send(const Envelope &envelope) { send(envelope, {}); }

bool try_send(const Envelope &envelope, const datatype::Buffer &data) {
  std::int64_t offset = 0;
  return data.bytes() <= undivided_bytes && !state->outbox.holds_any_for(envelope.peer) &&
         state->channel_to(envelope.peer).send(envelope, data, offset);
}

void add_task(Task &task) { state->tasks.push_back(&task); }

void set_pending_service(Service *service) {
  state->service = service;
  if (service != nullptr) wake_service(state->rank);
}

void wake(int peer) { state->host.mailbox(state->host.local_rank_of(peer)).waiters.ring(); }

void wake_service(int peer) {
  state->host.mailbox(state->host.local_rank_of(peer)).progress_thread.ring();
}

}  // namespace transom::transport
