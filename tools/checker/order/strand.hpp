#pragma once

#include <array>

#include "tools/checker/analysis/clock.hpp"
#include "tools/checker/process.hpp"

namespace transom::checker {

inline constexpr int most_lanes_of_rank = 16;

/// A place on each rank's board. See board.hpp.
using Slot = std::uint32_t;

inline constinit Tick last_tick = 1;
/// Counts this rank's synchronisations.
inline constinit std::uint64_t releases = 0;
inline constinit int strands_with_suspicions = 0;

/// A line of execution, and what it knows to have happened.
class Strand {
 public:
  Strand() = default;
  Strand(Lane lane, const Clock &known);

  Lane lane() const { return now_.lane; }
  /// What happens until the next advance() has this stamp.
  Stamp now() const { return now_; }
  /// For atomic loads without the lock.
  const Tick &tick() const { return now_.tick; }
  Stamp advance() {
    std::atomic_ref(now_.tick).store(++last_tick, std::memory_order_relaxed);
    return now_;
  }

  /// All but its own lane. The clock never changes, except as suspect() says.
  const Shared<Clock> &known() const { return known_; }

  /// Gives the whole clock for another strand to acquire.
  Clock release();
  void acquire(std::span<const Tick> ticks);
  /// Goes on in another lane, and knows only what it is given.
  void restart(Lane lane, const Clock &known);

  /// Notes that a read may have seen what other ranks wrote to a slot. Asking them is dear, and an
  /// atomic operation can do without the answer until it is shipped. So that waits for resolve(),
  /// which then raises the clock that such operations hold.
  [[gnu::always_inline]] void suspect(Slot slot) {
    if (!suspects_everything()) add_suspected(slot);
  }
  [[gnu::always_inline]] void resolve() {
    if (suspected_count_ != 0) resolve_suspected();
  }
  bool suspects_everything() const { return suspected_count_ > most_suspected; }

  /// Puts the present clock on the board.
  void publish();

 private:
  /// Past this, it suspects everything.
  static constexpr std::size_t most_suspected = 6;

  void add_suspected(Slot slot);
  void resolve_suspected();
  void unshare();

  Stamp now_{0, 1};
  Shared<Clock> known_;
  bool is_published_ = false;
  std::size_t suspected_count_ = 0;
  std::array<Slot, most_suspected> suspected_{};
};

/// Threads share this one, unless the program is instrumented, which shows how they synchronise.
inline Lasting<Strand> main_strand;
/// Whether threads may have strands of their own, and whether one does.
inline constinit std::atomic<bool> tracks_threads{false};
inline constinit bool has_many_strands = false;

[[gnu::cold]] Strand &thread_strand();

[[gnu::always_inline]] inline Strand &own_strand() {
  if (tracks_threads.load(std::memory_order_relaxed) && is_threaded.load(std::memory_order_relaxed))
    return thread_strand();
  return *main_strand;
}

}  // namespace transom::checker
