#include "tools/profiler/observe.hpp"

#include <optional>
#include <unordered_map>

#include "tools/ranks.hpp"

namespace transom::profiler {
namespace {

Recorder &own_recorder() { return thread_recorder != nullptr ? *thread_recorder : take_recorder(); }

MPI_Count size_of(MPI_Datatype datatype) {
  MPI_Count size = 0;
  PMPI_Type_size_c(datatype, &size);
  return size;
}

/// Only after a call has succeeded, which shows that its handles are valid.
Delivery resolve(Recorder &recorder, const WindowUse *use, MPI_Comm comm, Payload payload) {
  if (payload.peer < 0 || (use == nullptr && comm == MPI_COMM_NULL)) return {};
  const int peer = use != nullptr ? use->world_ranks[payload.peer]
                                  : recorder.destinations.get(comm, tools::peers_of)[payload.peer];
  const int own_peer = peer >= 0 ? peer : Delivery::nobody;
  if (payload.datatype == MPI_DATATYPE_NULL) return {own_peer};
  const MPI_Count size = recorder.sizes.get(payload.datatype, size_of);
  return {own_peer, static_cast<std::uint64_t>(payload.count * size)};
}

void count_flow(Recorder &recorder, int peer, Traffic traffic, std::uint64_t amount) {
  if (peer == Delivery::nobody) return;
  Flow &flow = recorder.flows[peer][static_cast<int>(traffic)];
  ++flow.operations;
  flow.amount += amount;
}

/// Never destroyed, since a program may call MPI from its own exit handlers.
std::unordered_map<MPI_Request, Delivery> &prepared_sends() {
  static auto *const instance = new std::unordered_map<MPI_Request, Delivery>;
  return *instance;
}

Delivery prepared_send(MPI_Request request) {
  const std::lock_guard guard(registry_mutex);
  const auto found = prepared_sends().find(request);
  return found != prepared_sends().end() ? found->second : Delivery{};
}

}  // namespace

int observe_slowly(const Observation &observation, FunctionRef<int()> call) {
  if (!is_recording.load(std::memory_order_relaxed)) return call();
  Recorder &recorder = own_recorder();
  const auto &[function, caller, win, comm, traffic, payload] = observation;
  const SiteKey site{function, sites::site_of(caller)};
  std::unique_lock guard(recorder.mutex);
  if (!is_recording.load(std::memory_order_relaxed)) return guard.unlock(), call();
  WindowUse *const use = win != MPI_WIN_NULL ? recorder.find_use(win) : nullptr;
  const auto index = static_cast<unsigned>(function);
  Tally &tally = use != nullptr ? use->tallies.at(index) : recorder.tallies.at(index);
  const MPI_Count *const size = recorder.sizes.peek(payload.datatype);
  // A large transfer that came in turn would stand for the small ones before it.
  const bool is_large = size && static_cast<std::uint64_t>(payload.count) * *size >= large_transfer;
  const bool in_turn = tally.untimed_left <= 0 && !is_large;
  ++tally.calls;

  const Nanoseconds waited_before = recorder.waited;
  const Nanoseconds start = now();
  const auto outer = std::exchange(recorder.under_way, TimedCall{site, start, use, &tally});
  guard.unlock();
  const int code = call();
  const Nanoseconds duration = time_since(start);
  guard.lock();
  recorder.under_way = outer;
  if (has_timed_out) return code;
  const std::uint64_t calls = 1 + (in_turn ? tally.untimed_run : 0);
  const Nanoseconds waited = recorder.waited - waited_before;
  const Nanoseconds time =
      duration + (in_turn ? recorder.extrapolate(tally, duration - waited) : 0);
  tally.time += time;
  recorder.count_site(site, calls, time);

  const Delivery delivery =
      code == MPI_SUCCESS ? resolve(recorder, use, comm, payload) : Delivery{};
  tally.bytes += delivery.bytes;
  count_flow(recorder, delivery.peer, traffic, traffic == Traffic::lock ? time : delivery.bytes);
  if (events_left.load(std::memory_order_relaxed) > 0) {
    recorder.trace({start, duration, function, delivery, use != nullptr ? use->window : nullptr});
  }
  return code;
}

void count_wait(Function function, sites::Caller caller, Nanoseconds time) {
  const SiteKey site{function, sites::site_of(caller)};
  const std::lock_guard guard(thread_recorder->mutex);
  if (!has_timed_out) thread_recorder->count_site(site, 0, time);
}

int observe_window_creation(Function function, sites::Caller caller, const MPI_Win *win,
                            FunctionRef<int()> call) {
  const int code = observe_slowly({function, caller}, call);
  const std::lock_guard guard(registry_mutex);
  if (code == MPI_SUCCESS) add_window(*win);
  return code;
}

int observe_window_release(Function function, sites::Caller caller, const MPI_Win *win,
                           FunctionRef<int()> call) {
  const MPI_Win freed = win != nullptr ? *win : MPI_WIN_NULL;
  std::unique_lock guard(registry_mutex);
  std::optional<WindowDescription> description;
  const std::shared_ptr<Window> window = find_window(freed);
  if (window) description = describe_window(freed, *window);
  guard.unlock();
  const int code = observe_slowly({function, caller}, call);
  guard.lock();
  if (code == MPI_SUCCESS && description) remove_window(freed, *window, *description);
  return code;
}

void remember_send(MPI_Request request, MPI_Comm comm, Payload payload) {
  const Delivery delivery = resolve(own_recorder(), nullptr, comm, payload);
  const std::lock_guard guard(registry_mutex);
  prepared_sends()[request] = delivery;
}

void forget_send(MPI_Request request) {
  const std::lock_guard guard(registry_mutex);
  prepared_sends().erase(request);
}

void count_started_sends(Function function, std::span<const MPI_Request> requests) {
  if (!is_recording.load(std::memory_order_relaxed)) return;
  Recorder &recorder = own_recorder();
  for (const MPI_Request request : requests) {
    const Delivery delivery = recorder.prepared_sends.get(request, prepared_send);
    recorder.tallies[static_cast<unsigned>(function)].bytes += delivery.bytes;
    count_flow(recorder, delivery.peer, Traffic::message, delivery.bytes);
  }
}

}  // namespace transom::profiler
