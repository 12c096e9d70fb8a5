#pragma once

#include <array>
#include <vector>

#include "tools/checker/one_sided/regions.hpp"
#include "tools/checker/one_sided/windows.hpp"
#include "tools/checker/order/board.hpp"

// The fast path, for a program without threads. While a call site's small atomic operations are
// being merged, and the rank's tick stands still, the next one needs no Operation: only its
// addresses are kept until the flush. Anything else first turns those into Operations.
namespace transom::checker {

struct Streak;

/// What a streak knows about one target. It holds while the last tick stays the same.
struct StreakTarget {
  Tick tick = 0;
  std::uint64_t base = 0;
  std::int64_t unit = 0;
  std::uint64_t place = 0;
  Merger *merger = nullptr;
  const Streak *streak = nullptr;
  int rank = 0;
  Locks locks{};
};

/// The operations of one call site, each on at most 16 bytes.
struct Streak {
  Plan::Key key{};
  MPI_Win win = MPI_WIN_NULL;
  std::uint64_t length = 0;
  bool writes = false;
  std::vector<StreakTarget> targets;

  Window *window = nullptr;
  Shared<Plan> plan;
};

struct QuickOperation {
  const StreakTarget *target;
  std::uint64_t address;
  /// Each is 0 if there is none.
  std::uint64_t origin, compared, result;
  std::uint64_t origin_checksum, compared_checksum;
  std::byte *stage;
};

struct Streaks {
  static constexpr int site_bits = 6;

  Streak &at(Site site) {
    return by_site[static_cast<std::uint64_t>(site) * 0x9e3779b97f4a7c15 >> (64 - site_bits)];
  }

  /// All that are open began at this tick, and with this context.
  Tick tick = 0;
  Tick mark = 0;
  Stamp issued;
  Shared<Clock> known;
  std::size_t open_count = 0;
  std::array<Streak, 1 << site_bits> by_site;
  std::array<QuickOperation, 512> open;
};
inline Lasting<Streaks> streaks;

/// Prepares the call's site and target. False if the call cannot take the fast path.
bool try_to_begin_streak(const Transfer &transfer);
/// For a window that is freed, or whose hints change.
void end_streaks();

/// Null if the call cannot take the fast path as things stand.
[[gnu::always_inline]] inline const StreakTarget *find_streak(const Transfer &transfer) {
  const Streak &streak = streaks->at(transfer.call.site);
  if (streak.win != transfer.target.win || !(streak.key == key_of(transfer)) ||
      static_cast<std::size_t>(transfer.target.rank) >= streak.targets.size()) {
    return nullptr;
  }
  const StreakTarget &target = streak.targets[transfer.target.rank];
  return target.tick == last_tick ? &target : nullptr;
}

// GCC does not inline these if they are lambdas.
namespace detail {
[[gnu::always_inline]] inline bool is_doubtful(Run bytes, bool is_result) {
  return bytes.first <= 1 || may_disturb_buffers(bytes, is_result) ||
         hull_of_regions.may_overlap(bytes);
}

[[gnu::always_inline]] inline void mark_word(const StreakTarget &target, std::uint64_t address) {
  board::store(board::slot_of(target.place, board::Topic::first_word, address / 8), streaks->mark);
}

[[gnu::always_inline]] inline std::uint64_t watch_origin(std::uint64_t first,
                                                         std::uint64_t length) {
  origin_buffers.reserve({first, first + length});
  return checksum_of(Run{first, first + length});
}
}  // namespace detail

/// Before the call. Null if a buffer needs a closer look.
template <tools::Effect effect>
[[gnu::always_inline]] inline QuickOperation *begin_quickly(const StreakTarget &target,
                                                            const Transfer &transfer) {
  const Streak &streak = *target.streak;
  constexpr bool fetches = effect != tools::Effect::accumulate;
  constexpr bool compares = effect == tools::Effect::compare_and_swap;
  const bool writes = effect != tools::Effect::get_accumulate || streak.writes;
  const std::uint64_t length = streak.length;
  const auto run_at = [&](std::uint64_t first) { return Run{first, first + length}; };
  const Run origin = run_at(address_of(transfer.origin.address));
  const Run compared = run_at(address_of(transfer.compared));
  const Run result = run_at(address_of(transfer.result.address));
  if (streaks->open_count == streaks->open.size() ||
      (fetches && detail::is_doubtful(result, true)) ||
      (writes && (detail::is_doubtful(origin, false) || (fetches && origin.overlaps(result)))) ||
      (compares && (detail::is_doubtful(compared, false) || compared.overlaps(result)))) {
    return nullptr;
  }

  QuickOperation &operation = streaks->open[streaks->open_count];
  operation.target = &target;
  operation.address =
      target.base + static_cast<std::uint64_t>(transfer.target.displacement) * target.unit;
  operation.origin = writes ? origin.first : 0;
  operation.compared = compares ? compared.first : 0;
  operation.result = fetches ? result.first : 0;
  if (fetches) operation.stage = static_cast<std::byte *>(pool::allocate(1));
  if (writes) {
    detail::mark_word(target, operation.address);
    if (operation.address % 8 + length > 8) [[unlikely]] {
      detail::mark_word(target, operation.address + length / 2);
      detail::mark_word(target, operation.address + length - 1);
    }
  }
  return &operation;
}

/// After the call has succeeded.
template <tools::Effect effect>
[[gnu::always_inline]] inline void end_quickly(QuickOperation &operation) {
  const std::uint64_t length = operation.target->streak->length;
  ++streaks->open_count;
  if (operation.origin != 0)
    operation.origin_checksum = detail::watch_origin(operation.origin, length);
  if constexpr (effect == tools::Effect::compare_and_swap)
    operation.compared_checksum = detail::watch_origin(operation.compared, length);
  if constexpr (effect != tools::Effect::accumulate) {
    result_buffers.reserve({operation.result, operation.result + length});
    poison(Run{operation.result, operation.result + length});
  }
}

/// After a flush. False if it may have completed anything but all the open quick operations.
bool try_to_complete_quickly(tools::Completion completion);

}  // namespace transom::checker
