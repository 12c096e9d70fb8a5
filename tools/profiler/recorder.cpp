#include "tools/profiler/recorder.hpp"

#include <pthread.h>

#include <algorithm>

namespace transom::profiler {
namespace {

/// A function's first calls are all timed, so that a short program gets exact times.
constexpr std::uint64_t calls_always_timed = 1000;
/// Timing calls this long on average adds about one part in a hundred to them.
constexpr Nanoseconds slow_call = 4000;
/// The gap between timed calls is random, so that it cannot fall into step with a loop.
constexpr std::uint32_t longest_untimed_run = 512;
/// A sample that was preempted must not stand for hundreds of calls.
constexpr Nanoseconds longest_typical_call = 100'000;

/// What an empty interval measures.
Nanoseconds clock_overhead() {
  static const Nanoseconds overhead = [] {
    std::array<Nanoseconds, 101> samples{};
    for (Nanoseconds &sample : samples) {
      const Nanoseconds start = now();
      sample = now() - start;
    }
    std::ranges::sort(samples);
    return samples[samples.size() / 2];
  }();
  return overhead;
}

/// Marsaglia's xorshift.
std::uint32_t next_random(std::uint32_t &state) {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state;
}

void give_back(void *recorder) {
  PMPIX_Total_waits(nullptr);
  const std::lock_guard guard(registry_mutex);
  static_cast<Recorder *>(recorder)->is_taken = false;
  thread_recorder = nullptr;
}

}  // namespace

WindowUse *Recorder::find_use(MPI_Win win) {
  if (WindowUse *use = windows.find(win)) return use;
  const std::lock_guard guard(registry_mutex);
  const auto window = find_window(win);
  if (!window) return nullptr;
  if (windows.size() >= windows_before_settling) settle_windows();
  return &windows.insert(win, {window, window->world_ranks, {}});
}

void Recorder::settle_windows() {
  windows.erase_if([](WindowUse &use) {
    for (std::size_t index = 0; use.window->row && index < use.tallies.size(); ++index) {
      use.window->row->second.tallies[index].absorb(use.tallies[index]);
    }
    return use.window->is_freed;
  });
  windows_before_settling = 2 * windows.size() + 16;
}

Nanoseconds Recorder::extrapolate(Tally &tally, Nanoseconds time_without_waits) {
  const Nanoseconds typical = std::clamp<Nanoseconds>(time_without_waits, 0, longest_typical_call);
  const Nanoseconds estimate = tally.untimed_run * typical;
  const bool is_slow = tally.time >= slow_call * static_cast<Nanoseconds>(tally.calls);
  const bool times_next = tally.calls < calls_always_timed || is_slow ||
                          events_left.load(std::memory_order_relaxed) > 0;
  tally.untimed_left = tally.untimed_run =
      times_next ? 0 : static_cast<std::int32_t>(next_random(random_state) % longest_untimed_run);
  return estimate;
}

Nanoseconds time_since(Nanoseconds start) {
  const Nanoseconds measured = now() - start;
  return std::max<Nanoseconds>(measured - clock_overhead(), 0);
}

void Recorder::trace(const Event &event) {
  if (events_left.fetch_sub(1, std::memory_order_relaxed) > 0) events.push_back(event);
}

void Recorder::count_site(SiteKey key, std::uint64_t calls, Nanoseconds time) {
  SiteTally &site = sites[key];
  site.calls += calls;
  site.time += time;
  if (4 * time * static_cast<Nanoseconds>(site.calls) < site.time * static_cast<Nanoseconds>(calls))
    site.prompt += calls;
}

void Recorder::cut_short() {
  if (!under_way) return;
  const auto &[site, start, use, tally] = *under_way;
  const Nanoseconds duration = time_since(start);
  tally->time += duration;
  count_site(site, 1, duration);
  trace({start, duration, site.first, {}, use != nullptr ? use->window : nullptr});
}

std::deque<Recorder> &all_recorders() {
  static auto *const instance = new std::deque<Recorder>;
  return *instance;
}

Recorder &take_recorder() {
  static const pthread_key_t owner = [] {
    pthread_key_t key{};
    pthread_key_create(&key, give_back);
    return key;
  }();
  int world_size = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &world_size);
  const std::lock_guard guard(registry_mutex);
  auto &recorders = all_recorders();
  const auto spare = std::ranges::find(recorders, false, &Recorder::is_taken);
  thread_recorder = spare != recorders.end() ? &*spare : &recorders.emplace_back(world_size);
  thread_recorder->is_taken = true;
  pthread_setspecific(owner, thread_recorder);
  PMPIX_Total_waits(&thread_recorder->waited);
  return *thread_recorder;
}

}  // namespace transom::profiler
