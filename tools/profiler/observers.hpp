#pragma once

#include <mpi.h>

#include "base/function_ref.hpp"
#include "tools/profiler/recorder.hpp"

// What the generated wrappers call. Each observer makes the real call, which is its last argument.
// The usual call is handled inline; anything rarer goes to observe_slowly(), which can do it all.
namespace transom::profiler {

struct Payload {
  /// In the window's or communicator's numbering.
  int peer = MPI_PROC_NULL;
  MPI_Count count = 0;
  MPI_Datatype datatype = MPI_DATATYPE_NULL;
};

struct Observation {
  Function function;
  MPI_Win win = MPI_WIN_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  Traffic traffic = Traffic::message;
  Payload payload{};
};

[[gnu::cold]] int observe_slowly(const Observation &observation, FunctionRef<int()> call);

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
  entry.flow = &recorder->flows[scope.world_ranks[payload.peer]][static_cast<int>(traffic)];
  if constexpr (traffic == Traffic::lock) return true;

  const MPI_Count *const size = recorder->sizes.peek(payload.datatype);
  if (size == nullptr) return false;
  entry.bytes = static_cast<std::uint64_t>(payload.count) * *size;
  return entry.bytes < large_transfer;
}

template <Function function, Traffic traffic, bool has_peer, class Owner, class Call>
[[gnu::always_inline]] inline int observe_any(Owner owner, Payload payload, Call call) {
  if (Entry entry{}; find_usual<function, traffic, has_peer>(owner, payload, entry)) [[likely]] {
    --entry.tally->untimed_left;
    ++entry.tally->calls;
    const Nanoseconds waited_before = *entry.waited;
    const int code = call();
    const Nanoseconds time = *entry.waited - waited_before;
    entry.tally->time += time;
    if (has_peer && code == MPI_SUCCESS) {
      entry.tally->bytes += entry.bytes;
      ++entry.flow->operations;
      entry.flow->amount += traffic == Traffic::lock ? time : entry.bytes;
    }
    return code;
  }
  Observation observation{.function = function, .traffic = traffic, .payload = payload};
  set_owner(observation, owner);
  // A copy, so that the usual path need not keep the arguments in memory.
  return observe_slowly(observation, Call(call));
}

template <Function function, class Owner, class Call>
[[gnu::always_inline]] inline int observe(Owner owner, Call call) {
  return observe_any<function, Traffic::message, false>(owner, {}, call);
}

template <Function function, Traffic traffic, class Owner, class Call>
[[gnu::always_inline]] inline int observe_transfer(Owner owner, Payload payload, Call call) {
  return observe_any<function, traffic, true>(owner, payload, call);
}

template <Function function, class Call>
[[gnu::always_inline]] inline int observe_lock(MPI_Win win, int target, Call call) {
  return observe_any<function, Traffic::lock, true>(win, {target}, call);
}

int observe_window_creation(Function function, const MPI_Win *win, FunctionRef<int()> call);
int observe_window_release(Function function, const MPI_Win *win, FunctionRef<int()> call);

// A persistent send is described once, and counted each time that it starts.
void remember_send(MPI_Request request, MPI_Comm comm, Payload payload);
void forget_send(MPI_Request request);
void count_started_sends(Function function, std::span<const MPI_Request> requests);

template <Function function, class Call>
int observe_preparation(MPI_Comm comm, Payload payload, const MPI_Request *request, Call call) {
  const int code = observe<function>(MPI_COMM_NULL, call);
  if (code == MPI_SUCCESS) remember_send(*request, comm, payload);
  return code;
}

template <Function function, class Call>
int observe_start(int count, const MPI_Request *requests, Call call) {
  const int code = observe<function>(MPI_COMM_NULL, call);
  if (code == MPI_SUCCESS) count_started_sends(function, std::span(requests, count));
  return code;
}

template <Function function, class Call>
int observe_request_release(const MPI_Request *request, Call call) {
  const MPI_Request freed = request != nullptr ? *request : MPI_REQUEST_NULL;
  const int code = observe<function>(MPI_COMM_NULL, call);
  if (code == MPI_SUCCESS) forget_send(freed);
  return code;
}

}  // namespace transom::profiler
