#pragma once

#include <atomic>

#include "tools/checker/order/strand.hpp"

// Orders ranks that signal through memory: by atomic flags, by data under locks, and by
// notifications. Before such a write, a rank stores its tick in a slot of its own board, chosen by
// the place that it writes. A rank that has read the place later gets that slot from all boards,
// and the clocks of those with news. So a write costs no communication. Slots that collide, and
// clocks that have moved on, can only hide a race.
namespace transom::checker::board {

/// Words have slots of their own, since a program may fill them all.
inline constexpr std::size_t slots_of_each_sort = 2048;
inline constexpr std::size_t slot_count = 2 * slots_of_each_sort;

/// The slots, the clock's length, and the clock.
inline constinit Tick *words = nullptr;
inline constexpr std::size_t length_word = slot_count;
inline constexpr std::size_t first_tick_word = slot_count + 1;

/// For each window and target, there are slots for these, and for single words and counters.
enum class Topic : std::uint64_t {
  any_write = 1,
  wide_update,
  exclusive_writer,
  any_writer,
  first_word,
  first_counter = std::uint64_t{1} << 62,
};

/// The place stands for a window and a target.
constexpr Slot slot_of(std::uint64_t place, Topic topic, std::uint64_t index = 0) {
  const std::uint64_t key = place + static_cast<std::uint64_t>(topic) + index;
  return static_cast<Slot>((key * 0x9e3779b97f4a7c15 >> 40) % slots_of_each_sort +
                           (topic == Topic::first_word ? slots_of_each_sort : 0));
}

[[gnu::always_inline]] inline void store(std::size_t word, Tick value) {
  std::atomic_ref(words[word]).store(value, std::memory_order_release);
}

/// Collective over the job.
void open(MPI_Comm comm);

void publish(const Clock &clock);

[[gnu::always_inline]] inline void publish(Stamp stamp) {
  Tick &tick = words[first_tick_word + stamp.lane];
  if (tick < stamp.tick) store(first_tick_word + stamp.lane, stamp.tick);
  if (stamp.lane >= words[length_word]) store(length_word, stamp.lane + 1);
}

// A mark is a tick and two flags. The writer's clock may lack what it has read, so that a reader
// must ask everybody; and knowing the tick in the writer's first lane may not be enough.
inline constexpr Tick lacks_reads = 1;
inline constexpr Tick from_many_strands = 2;
inline constexpr int flag_bits = 2;

/// A mark may replace another thread's, so its flags speak for all the rank's strands.
[[gnu::always_inline]] inline Tick current_mark() {
  return last_tick << flag_bits | (strands_with_suspicions != 0 ? lacks_reads : 0) |
         (has_many_strands ? from_many_strands : 0);
}

/// After the strand has published.
[[gnu::always_inline]] inline void mark(Slot slot) { store(slot, current_mark()); }

void pull(std::span<const Slot> slots, Clock &known);
/// Whatever one rank has published, or all.
void pull_from(int rank, Clock &known);
void pull_all(Clock &known);

}  // namespace transom::checker::board
