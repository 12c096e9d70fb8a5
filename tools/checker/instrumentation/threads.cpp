#include "tools/checker/instrumentation/threads.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <threads.h>

#include <list>
#include <memory>

#include "tools/checker/instrumentation/touches.hpp"

namespace transom::checker {
namespace {

struct Threads {
  /// A strand outlives its thread, since the trails of loads and stores point to it.
  std::list<Strand> strands;
  std::vector<Strand *> spare;
  std::array<int, most_lanes_of_rank> lane_users{1};
  std::array<Clock, 1021> objects;
};
Lasting<Threads> threads;
constinit std::atomic<bool> has_given_up{false};

[[gnu::tls_model("initial-exec")]] constinit thread_local Strand *strand_of_thread = nullptr;

int &users_of(Lane lane) { return threads->lane_users[lane / job_size]; }

/// Strands that share a lane seem more ordered than they are, so it takes the least used one.
Lane take_lane() {
  const auto &users = threads->lane_users;
  std::size_t best = 0;
  for (std::size_t index = 1; index < users.size(); ++index) {
    if (users[index] < users[best]) best = index;
  }
  const auto lane = static_cast<Lane>(best * job_size + own_rank);
  ++users_of(lane);
  has_many_strands = true;
  return lane;
}

Strand &start_strand(const Clock &known) {
  if (threads->spare.empty()) threads->spare.push_back(&threads->strands.emplace_back());
  strand_of_thread = threads->spare.back();
  threads->spare.pop_back();
  strand_of_thread->restart(take_lane(), known);
  return *strand_of_thread;
}

Clock &clock_of(const volatile void *object) {
  return threads->objects[reinterpret_cast<std::uintptr_t>(object) % threads->objects.size()];
}

template <class Action>
void if_tracking(Action action) {
  if (!tracks_threads.load(std::memory_order_relaxed) ||
      !is_threaded.load(std::memory_order_relaxed) || depth != 0) {
    return;
  }
  const Interruption interruption;
  if (tracks_threads.load(std::memory_order_relaxed)) action();
}

const void *object_of(pthread_t thread) { return reinterpret_cast<const void *>(thread); }

struct ThreadStart {
  void *(*body)(void *);
  void *argument;
  bool is_library_thread;
  Clock known;
};

/// It also runs if the thread exits early or is cancelled.
struct ThreadEnd {
  ~ThreadEnd() {
    release_object(object_of(pthread_self()));
    if (!is_instrumented.load(std::memory_order_relaxed) || depth != 0) return;
    const Interruption interruption;
    if (is_checking.load(std::memory_order_relaxed)) record_touches();
    forget_touches();
    // Another thread may get its stack.
    forget_retired_buffers();
    if (strand_of_thread == nullptr || strand_of_thread == &*main_strand) return;
    --users_of(strand_of_thread->lane());
    threads->spare.push_back(std::exchange(strand_of_thread, nullptr));
  }
};

void *run_thread(void *data) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart *>(data));
  depth = start->is_library_thread ? 1 : 0;
  if (!start->known.ticks().empty()) if_tracking([&] { start_strand(start->known); });
  const ThreadEnd end;
  return start->body(start->argument);
}

}  // namespace

/// A thread that is older than the run starts with all that the main strand knows.
Strand &thread_strand() {
  if (strand_of_thread != nullptr) return *strand_of_thread;
  Clock known = *main_strand->known();
  known.raise(main_strand->now());
  return start_strand(known);
}

void release_to(Clock &clock) {
  if_tracking([&] { clock.join(own_strand().release().ticks()); });
}

void acquire_from(const Clock &clock) {
  if_tracking([&] { own_strand().acquire(clock.ticks()); });
}

void release_object(const volatile void *object) { release_to(clock_of(object)); }

void acquire_object(const volatile void *object) { acquire_from(clock_of(object)); }

void Detour::begin_piece() {
  if_tracking([&] {
    Strand &strand = own_strand();
    if (!std::exchange(has_begun_, true)) {
      home_ = strand.lane();
      start_ = strand.release();
      return;
    }
    done_.join(strand.release().ticks());
    const Lane last = strand.lane();
    strand.restart(take_lane(), start_);
    change_buffers_version();
    if (last != home_) --users_of(last);
  });
}

void Detour::end() {
  if_tracking([&] {
    Strand &strand = own_strand();
    if (!has_begun_ || strand.lane() == home_) return strand.acquire(done_.ticks());
    done_.join(strand.release().ticks());
    --users_of(strand.lane());
    strand.restart(home_, done_);
  });
  *this = {};
}

void begin_tracking_threads() {
  strand_of_thread = &*main_strand;
  // LLVM's OpenMP runtime is not followed.
  tracks_threads =
      is_instrumented && !has_given_up && dlsym(RTLD_DEFAULT, "__kmpc_fork_call") == nullptr;
}

void stop_tracking_threads() {
  has_given_up = true;
  if (!tracks_threads.load(std::memory_order_relaxed)) return;
  const Interruption interruption;
  if (!tracks_threads.exchange(false)) return;
  for (Strand &strand : threads->strands) main_strand->acquire(strand.release().ticks());
  for (int index = 0; index < most_lanes_of_rank; ++index) {
    Clock own;
    own.raise({static_cast<Lane>(index * job_size + own_rank), last_tick});
    main_strand->acquire(own.ticks());
  }
}

}  // namespace transom::checker

using namespace transom::checker;

extern "C" {

[[gnu::visibility("default")]] int pthread_create(pthread_t *thread,
                                                  const pthread_attr_t *attributes,
                                                  void *(*body)(void *), void *argument) {
  static auto *const next = find_next<decltype(pthread_create)>("pthread_create");
  if (depth == 0) is_threaded = true;
  auto start = std::make_unique<ThreadStart>(ThreadStart{body, argument, depth != 0, {}});
  release_to(start->known);
  const int code = next(thread, attributes, run_thread, start.get());
  if (code == 0) static_cast<void>(start.release());
  return code;
}

/// C11's threads and locks do not go through the POSIX functions.
[[gnu::visibility("default")]] int thrd_create(thrd_t *thread, thrd_start_t body, void *argument) {
  static auto *const next = find_next<decltype(thrd_create)>("thrd_create");
  stop_tracking_threads();
  is_threaded = true;
  return next(thread, body, argument);
}

[[gnu::visibility("default")]] int pthread_join(pthread_t thread, void **result) {
  static auto *const next = find_next<decltype(pthread_join)>("pthread_join");
  const int code = next(thread, result);
  if (code == 0) acquire_object(object_of(thread));
  return code;
}
}
