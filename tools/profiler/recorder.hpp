#pragma once

#include <mpi.h>

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "tools/profiler/handle_cache.hpp"
#include "tools/profiler/tally.hpp"
#include "tools/profiler/windows.hpp"

namespace transom::profiler {

/// Guards what threads share: the windows, the prepared sends and the list of recorders.
inline std::mutex registry_mutex;
/// False outside MPI's lifetime, and while MPI_Pcontrol has paused the profile.
inline std::atomic<bool> is_recording{false};
inline std::atomic<bool> has_timed_out{false};
/// How many more events the trace takes. It goes below zero.
inline std::atomic<std::int64_t> events_left{0};

enum class Traffic { put, get, atomic, message, lock };
inline constexpr std::array traffic_names{"put", "get", "atomic", "message", "lock"};

struct Flow {
  std::uint64_t operations = 0;
  /// Bytes, or for locks the nanoseconds spent taking them.
  std::uint64_t amount = 0;
};

/// From this rank to one other.
using Flows = std::array<Flow, traffic_names.size()>;

/// What one operation moved, and to which rank of MPI_COMM_WORLD.
struct Delivery {
  static constexpr int nobody = -1;
  int peer = nobody;
  std::uint64_t bytes = 0;
};

struct Event {
  Nanoseconds start;
  Nanoseconds duration;
  Function function;
  Delivery delivery;
  std::shared_ptr<const Window> window;
};

/// One thread's calls on one window.
struct WindowUse {
  std::shared_ptr<Window> window;
  std::span<const int> world_ranks;
  WindowTallies tallies;
};

struct TimedCall {
  SiteKey site;
  Nanoseconds start;
  WindowUse *use;
  Tally *tally;
};

/// All that one thread records, so that its fast path needs no atomic operation. When the thread
/// ends, a later one takes the recorder over.
struct Recorder {
  explicit Recorder(int world_size) : flows(world_size) {}

  /// Null if the handle is not live.
  [[gnu::cold]] WindowUse *find_use(MPI_Win win);
  /// Moves the tallies of described windows to their rows. It needs the lock.
  void settle_windows();

  /// Takes a timed call as a sample. Returns the time of the untimed calls before it, apart from
  /// their long waits, and decides when the next sample is due.
  Nanoseconds extrapolate(Tally &tally, Nanoseconds time_without_waits);
  void trace(const Event &event);
  void count_site(SiteKey key, std::uint64_t calls, Nanoseconds time);
  /// Counts the call that is under way as if it ended now.
  void cut_short();

  HandleCache<MPI_Win, WindowUse> windows;
  HandleCache<MPI_Comm, std::vector<int>> destinations;
  HandleCache<MPI_Datatype, MPI_Count> sizes;
  HandleCache<MPI_Request, Delivery> prepared_sends;

  /// The library adds this thread's long waits here.
  MPI_Count waited = 0;
  /// Calls on no live window.
  Tallies tallies;
  /// By rank in MPI_COMM_WORLD.
  std::vector<Flows> flows;
  /// Takes operations on MPI_PROC_NULL and on other jobs, and is never reported.
  Flow flow_to_nobody;
  std::deque<Event> events;
  std::map<SiteKey, SiteTally> sites;

  /// A timeout writes the records while this thread runs on. It stops the recording, and then takes
  /// this lock, which covers all but the fast path's counters.
  std::mutex mutex;
  std::optional<TimedCall> under_way;

  std::size_t windows_before_settling = 0;
  std::uint32_t random_state = 1;
  bool is_taken = true;
};

[[gnu::tls_model("initial-exec")]] inline thread_local Recorder *thread_recorder = nullptr;

/// Without what reading the clock adds to it.
Nanoseconds time_since(Nanoseconds start);

[[gnu::cold]] Recorder &take_recorder();
/// It needs the lock.
std::deque<Recorder> &all_recorders();

}  // namespace transom::profiler
