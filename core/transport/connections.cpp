#include "transport/connections.hpp"

#include <algorithm>
#include <cstdio>

#include "transport/state.hpp"

namespace transom::transport {
namespace {

/// For a goodbye that is still in the ring, and for the launcher to report a death as the cause.
constexpr std::chrono::milliseconds patience_after_hang_up{300};
/// A writer that has lost its core hides the cells behind its own. One that has died does for ever.
constexpr std::chrono::milliseconds patience_with_writer{5000};
/// A round of serving may end after one message, and this is more than a ring holds.
constexpr int rounds_after_hang_up = 1024;
constexpr std::chrono::milliseconds pause_after_hang_up{5};

ForeignProcess &foreign(int peer) { return *state->table[peer].foreign; }

void tell(int peer, DepartureHeader::Kind kind, std::uint64_t number = 0) NEEDS_ENGINE_LOCK {
  const DepartureHeader header{kind, number};
  send({peer, Protocol::departure, Urgency::normal, header});
}

[[noreturn]] void end_job_without(int peer) {
  std::fputs(text("Transom: rank ", state->rank, ": a connected job has ended without calling ",
                  "MPI_Comm_disconnect or MPI_Finalize; this rank was connected to its rank ",
                  name_of(peer).rank, "\n")
                 .c_str(),
             stderr);
  state->launcher.abort(static_cast<int>(ErrorClass::proc_aborted));
  _exit(1);
}

}  // namespace

void Connections::add_neighbour(std::uint64_t job, std::unique_ptr<NeighbourJob> &neighbour) {
  lifelines->watch(neighbour->lifeline.get(), job);
  neighbours_[job] = std::move(neighbour);
  recount_processors();
}

void Connections::recount_processors() const {
  std::vector<const Mailboxes *> jobs{&state->host.mailboxes()};
  for (const auto &[job, neighbour] : neighbours_) jobs.push_back(&neighbour->mailboxes);
  set_oversubscribed(outnumber_processors(jobs));
}

Connections::Added Connections::add(ProcessName name, int host, int local_rank,
                                    std::string_view card) {
  const auto [entry, is_unknown] = peers_.try_emplace(name);
  int &peer = entry->second;
  if (is_unknown) {
    peer = state->table.add({.host = host});
    state->table[peer].foreign = &processes_[peer];
    foreign(peer).name = name;
  }
  ForeignProcess &process = foreign(peer);
  const bool is_near = host == host_of(state->rank);
  const bool is_new = !std::exchange(process.is_reachable, true);
  if (is_new && is_near) {
    process.job = neighbours_.at(name.job).get();
    process.job->peers.insert(peer);
    state->table[peer].mailbox = &process.job->mailboxes[local_rank];
    state->shared.meet(peer, name, *state->table[peer].mailbox);
  } else if (is_new) {
    state->network->meet(peer, name, job_id(), card);
  }
  state->table[peer].channel = is_near ? static_cast<Channel *>(&state->shared) : &*state->network;
  lingering_.erase(peer);
  ++process.holds;
  ++process.goodbyes_owed;
  ++process.goodbyes_due;
  return {peer, is_new};
}

void Connections::withdraw(int peer) {
  --foreign(peer).goodbyes_owed;
  --foreign(peer).goodbyes_due;
  release(peer);
}

void Connections::release(int peer) {
  if (--foreign(peer).holds != 0 || state->is_stopping) return;
  say_goodbye(peer);
  settle(peer);
}

void Connections::say_goodbye(int peer) {
  const std::int64_t owed = std::exchange(foreign(peer).goodbyes_owed, 0);
  if (owed > 0) tell(peer, DepartureHeader::Kind::goodbye, owed);
  state->table[peer].channel = nullptr;
}

bool Connections::has_left(int peer) const {
  return peer >= state->size && foreign(peer).goodbyes_due <= 0;
}

void Connections::receive(int peer, const DepartureHeader &header) {
  if (peer < state->size) fail(ErrorClass::internal, "rank ", peer, " acts as a foreign process");
  if (header.kind == DepartureHeader::Kind::loss) return lose(peer);
  if (header.kind == DepartureHeader::Kind::leaving) {
    foreign(peer).is_leaving = true;
  } else {
    foreign(peer).goodbyes_due -= static_cast<std::int64_t>(header.number);
  }
  settle(peer);
}

void Connections::lose(int peer) {
  if (foreign(peer).job != nullptr) state->shared.lose(peer);
  foreign(peer).goodbyes_due = 0;
  settle(peer);
}

void Connections::settle(int peer) {
  ++changes_;
  if (foreign(peer).holds == 0 && has_left(peer) && !try_remove(peer)) lingering_.insert(peer);
}

void Connections::remove_lingering() {
  for (const int peer : std::exchange(lingering_, {})) settle(peer);
}

bool Connections::try_remove(int peer) {
  ForeignProcess &process = foreign(peer);
  if (process.is_reachable) {
    if (state->outbox.holds_any_for(peer)) return false;
    if (NeighbourJob *job = std::exchange(process.job, nullptr)) {
      state->shared.forget(peer, process.name);
      state->table[peer].mailbox = nullptr;
      job->peers.erase(peer);
      if (job->peers.empty()) {
        lifelines->unwatch(job->lifeline.get());
        neighbours_.erase(process.name.job);
        recount_processors();
      }
    } else if (!state->network->try_forget(peer, process.name)) {
      return false;
    }
    state->departures.forget(peer);
    process.is_reachable = false;
  }
  if (process.pins != 0) return false;
  lingering_.erase(peer);
  peers_.erase(process.name);
  processes_.erase(peer);
  state->table.remove(peer);
  return true;
}

int Connections::find_abandoned_peer(std::uint64_t job) const {
  const auto found = neighbours_.find(job);
  if (found == neighbours_.end()) return -1;
  for (const int peer : found->second->peers) {
    if (foreign(peer).goodbyes_owed > 0 && !has_left(peer)) return peer;
  }
  return -1;
}

void Connections::on_hang_up(std::uint64_t job) {
  for (std::chrono::milliseconds waited{0};; waited += pause_after_hang_up) {
    int abandoned = -1;
    bool is_ring_held_up = false;
    {
      const EngineLock lock;
      Connections &self = state->connections;
      if (!self.has_neighbour(job) || state->is_stopping) return;
      // Its last messages come before its end.
      for (int round = 0; round < rounds_after_hang_up && serve_channels();) ++round;
      Ring &ring = state->host.own_mailbox().ring;
      is_ring_held_up = ring.has_claims() && ring.front() == nullptr;
      abandoned = self.find_abandoned_peer(job);
      if (abandoned < 0) {
        if (!self.has_neighbour(job)) return;
        for (const int peer : std::set(self.neighbours_.at(job)->peers)) self.lose(peer);
        return;
      }
    }
    if (waited >= (is_ring_held_up ? patience_with_writer : patience_after_hang_up))
      end_job_without(abandoned);
    std::this_thread::sleep_for(pause_after_hang_up);
  }
}

void Connections::begin_leaving() {
  for (const auto &[peer, process] : processes_) tell(peer, DepartureHeader::Kind::leaving);
}

void Connections::wait_for_each(bool (*is_done)(int peer), const char *subject) {
  for (;;) {
    std::uint64_t seen = 0;
    {
      const EngineLock lock;
      seen = changes_;
      if (std::ranges::all_of(processes_, [=](auto &entry) { return is_done(entry.first); }))
        return;
    }
    wait_until([&] { return changes_ != seen; }, [=] { return text(subject); });
  }
}

void Connections::leave() {
  // Until then they may use this process's windows, and accept its buffered sends.
  wait_for_each(
      [](int peer) {
        const ForeignProcess &process = foreign(peer);
        return process.holds == 0 || process.is_leaving || process.goodbyes_due <= 0;
      },
      "until the connected jobs finalize or disconnect");
  {
    const EngineLock lock;
    for (const auto &[peer, process] : processes_) say_goodbye(peer);
  }
  wait_until([] { return state->outbox.is_empty(); }, [] { return text("for its last sends"); });
  // A connection that closes early may lose the goodbye on it.
  wait_for_each(
      [](int peer) { return foreign(peer).job != nullptr || foreign(peer).goodbyes_due <= 0; },
      "until the connected jobs on other hosts finalize or disconnect");
}

std::uint64_t job_id() { return state->job; }

ProcessName name_of(int peer) {
  return peer < state->size ? ProcessName{state->job, peer} : foreign(peer).name;
}

std::string describe(int peer) {
  return text("rank ", name_of(peer).rank, peer < state->size ? "" : " of another job");
}

bool has_other_machines() { return has_other_hosts() && state->host_keys.has_other_machines(); }

void pin_number(int peer) { ++foreign(peer).pins; }

void unpin_number(int peer) { --foreign(peer).pins; }

bool is_connected(int peer) { return state->table[peer].channel != nullptr; }

void hold_connection(int peer) {
  if (peer >= state->size) ++foreign(peer).holds;
}

void release_connection(int peer) {
  assume_engine_lock();
  if (peer >= state->size) state->connections.release(peer);
}

}  // namespace transom::transport
