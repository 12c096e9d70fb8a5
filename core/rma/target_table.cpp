#include "rma/target_table.hpp"

#include <bit>
#include <mutex>

namespace transom::rma {

TargetTable::TargetTable(const Members &members, Route &to_neighbours, Route &to_others)
    : window_size_(members.size),
      mask_(2 * std::bit_ceil(static_cast<std::uint32_t>(members.neighbours.size())) - 1),
      slots_(std::make_unique<std::atomic<Target *>[]>(mask_ + 1)),
      members_(members),
      to_neighbours_(to_neighbours),
      to_others_(to_others) {}

Target &TargetTable::find_or_make(int rank) {
  members_.check_rank(rank);
  const std::lock_guard guard(lock_);
  if (const auto found = targets_.find(rank); found != targets_.end()) return *found->second;

  Target &target = *targets_.emplace(rank, std::make_unique<Target>()).first->second;
  target.rank = rank;
  target.unit = members_.shapes[rank].unit;
  target.route = &to_others_;
  const int index = members_.index_of(rank);
  if (index < 0) return target;

  target.index = static_cast<std::uint16_t>(index);
  target.control = members_.neighbours[index].control;
  target.route = &to_neighbours_;
  std::uint32_t slot = static_cast<std::uint32_t>(rank) & mask_;
  while (slots_[slot] != nullptr) slot = next_slot(slot, rank);
  slots_[slot].store(&target, std::memory_order_release);
  return target;
}

std::optional<int> TargetTable::find_locked() {
  const std::lock_guard guard(lock_);
  if (const Target *last = last_locked_; last != nullptr && is_lock(last->claim)) return last->rank;
  for (const auto &[rank, target] : targets_) {
    if (!is_lock(target->claim)) continue;
    last_locked_ = target.get();
    return rank;
  }
  return {};
}

void TargetTable::for_each(FunctionRef<void(Target &)> visit) {
  const std::lock_guard guard(lock_);
  for (const auto &[rank, target] : targets_) visit(*target);
}

}  // namespace transom::rma
