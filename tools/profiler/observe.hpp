#pragma once

#include <mpi.h>

#include "base/function_ref.hpp"
#include "tools/calls.hpp"
#include "tools/profiler/recorder.hpp"

// The generated wrappers call observe(). Each observer makes the real call, which is its last
// argument. The usual call is handled inline; anything rarer goes to observe_slowly(), which can do
// it all.
namespace transom::profiler {

struct Payload {
  /// In the window's or communicator's numbering.
  int peer = MPI_PROC_NULL;
  MPI_Count count = 0;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
};

struct Observation {
  Function function;
  sites::Caller caller;
  MPI_Win win = MPI_WIN_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  Traffic traffic = Traffic::message;
  Payload payload{};
};

[[gnu::cold]] int observe_slowly(const Observation &observation, FunctionRef<int()> call);

/// For an untimed call that had to wait.
[[gnu::cold]] void count_wait(Function function, sites::Caller caller, Nanoseconds time);

/// A transfer of this size is timed even out of turn, since small ones say nothing about it.
inline constexpr std::uint64_t large_transfer = 16384;

/// Where a call is counted, and whom its ranks stand for. No tally means a miss in the caches.
struct Scope {
  Tally *tally = nullptr;
  const int *world_ranks = nullptr;
  std::size_t ranks = 0;
};

inline Scope peek_scope(Recorder &recorder, Function function, MPI_Win win) {
  WindowUse *use = recorder.windows.peek(win);
  if (use == nullptr) return {};
  return {&use->tallies[static_cast<unsigned>(function)], use->world_ranks.data(),
          use->world_ranks.size()};
}

inline Scope peek_scope(Recorder &recorder, Function function, MPI_Comm comm) {
  Tally *tally = &recorder.tallies[static_cast<unsigned>(function)];
  if (comm == MPI_COMM_NULL) return {tally};
  const std::vector<int> *world_ranks = recorder.destinations.peek(comm);
  return world_ranks != nullptr ? Scope{tally, world_ranks->data(), world_ranks->size()} : Scope{};
}

inline void set_owner(Observation &observation, MPI_Win win) { observation.win = win; }
inline void set_owner(Observation &observation, MPI_Comm comm) { observation.comm = comm; }

/// What the usual call adds to.
struct Entry {
  const MPI_Count *waited;
  Tally *tally;
  /// Only with a peer.
  Flow *flow;
  std::uint64_t bytes;
};

/// False unless all is in the caches, and the call is small and needs no timing. With
/// `has_peer`, the call is also an operation of the heat map.
template <Function function, Traffic traffic, bool has_peer, class Owner>
[[gnu::always_inline]] inline bool find_usual(Owner owner, Payload payload, Entry &entry) {
  Recorder *const recorder = thread_recorder;
  if (recorder == nullptr || !is_recording.load(std::memory_order_relaxed)) return false;
  const Scope scope = peek_scope(*recorder, function, owner);
  if (scope.tally == nullptr || scope.tally->untimed_left <= 0) return false;
  entry.waited = &recorder->waited;
  entry.tally = scope.tally;
  if constexpr (!has_peer) return true;

  if (static_cast<std::size_t>(payload.peer) >= scope.ranks) [[unlikely]] {
    entry.flow = &recorder->flow_to_nobody;
    return payload.peer == MPI_PROC_NULL;
  }
  const int peer = scope.world_ranks[payload.peer];
  entry.flow =
      peer >= 0 ? &recorder->flows[peer][static_cast<int>(traffic)] : &recorder->flow_to_nobody;
  if constexpr (traffic == Traffic::lock) return true;

  const MPI_Count *const size = recorder->sizes.peek(payload.datatype);
  if (size == nullptr) return false;
  entry.bytes = static_cast<std::uint64_t>(payload.count) * *size;
  return entry.bytes < large_transfer;
}

template <Traffic traffic, bool has_peer, class Owner, class Call>
[[gnu::always_inline]] inline int observe_any(Owner owner, Payload payload, sites::Caller caller,
                                              Call call) {
  constexpr Function function = Call::function;
  if (Entry entry{}; find_usual<function, traffic, has_peer>(owner, payload, entry)) [[likely]] {
    --entry.tally->untimed_left;
    ++entry.tally->calls;
    const Nanoseconds waited_before = *entry.waited;
    const int code = call();
    const Nanoseconds time = *entry.waited - waited_before;
    if (time != 0) [[unlikely]] {
      entry.tally->time += time;
      count_wait(function, caller, time);
    }
    if (has_peer && code == MPI_SUCCESS) {
      entry.tally->bytes += entry.bytes;
      ++entry.flow->operations;
      entry.flow->amount += traffic == Traffic::lock ? time : entry.bytes;
    }
    return code;
  }
  Observation observation{
      .function = function, .caller = caller, .traffic = traffic, .payload = payload};
  set_owner(observation, owner);
  // A copy, so that the usual path need not keep the arguments in memory.
  return observe_slowly(observation, Call(call));
}

int observe_window_creation(Function function, sites::Caller caller, const MPI_Win *win,
                            FunctionRef<int()> call);
int observe_window_release(Function function, sites::Caller caller, const MPI_Win *win,
                           FunctionRef<int()> call);

// A persistent send is described once, and counted each time that it starts.
void remember_send(MPI_Request request, MPI_Comm comm, Payload payload);
void forget_send(MPI_Request request);
void count_started_sends(Function function, std::span<const MPI_Request> requests);

template <class Owner, class Call>
[[gnu::always_inline]] inline int observe_plain(Owner owner, sites::Caller caller, Call call) {
  return observe_any<Traffic::message, false>(owner, {}, caller, call);
}

constexpr Traffic traffic_of(tools::Effect effect) {
  if (effect == tools::Effect::put) return Traffic::put;
  return effect == tools::Effect::get ? Traffic::get : Traffic::atomic;
}

template <class Call>
[[gnu::always_inline]] inline int observe_send(Call call, sites::Caller caller) {
  const Payload payload{call.sent().peer, call.payload().count, call.payload().datatype};
  if constexpr (requires { Call::is_persistent; }) {
    const int code = observe_plain(MPI_COMM_NULL, caller, call);
    if (code == MPI_SUCCESS) remember_send(*call.new_request(), call.communicator(), payload);
    return code;
  } else {
    return observe_any<Traffic::message, true>(call.communicator(), payload, caller, call);
  }
}

template <class Call>
[[gnu::always_inline]] inline int observe(Call call, sites::Caller caller) {
  if constexpr (requires { call.target(); }) {
    const tools::TargetItems target = call.target();
    return observe_any<traffic_of(Call::effect), true>(
        target.win, {target.rank, target.count, target.datatype}, caller, call);
  } else if constexpr (requires { call.sent(); }) {
    return observe_send(call, caller);
  } else if constexpr (requires { call.started(); }) {
    const int code = observe_plain(MPI_COMM_NULL, caller, call);
    if (code == MPI_SUCCESS)
      count_started_sends(Call::function, std::span(call.started().handles, call.started().count));
    return code;
  } else if constexpr (requires { call.freed_request(); }) {
    const MPI_Request freed =
        call.freed_request() != nullptr ? *call.freed_request() : MPI_REQUEST_NULL;
    const int code = observe_plain(MPI_COMM_NULL, caller, call);
    if (code == MPI_SUCCESS) forget_send(freed);
    return code;
  } else if constexpr (requires { call.new_window(); }) {
    return observe_window_creation(Call::function, caller, call.new_window(), call);
  } else if constexpr (requires { call.freed_window(); }) {
    return observe_window_release(Call::function, caller, call.freed_window(), call);
  } else if constexpr (requires { requires Call::opens == tools::Epoch::lock; }) {
    return observe_any<Traffic::lock, true>(call.window(), {call.rank}, caller, call);
  } else if constexpr (requires { call.window(); }) {
    return observe_plain(call.window(), caller, call);
  } else {
    return observe_plain(MPI_COMM_NULL, caller, call);
  }
}

}  // namespace transom::profiler
