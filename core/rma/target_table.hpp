#pragma once

#include <memory>
#include <optional>
#include <unordered_map>

#include "base/function_ref.hpp"
#include "rma/members.hpp"
#include "rma/target.hpp"

namespace transom::rma {

/// The targets that this rank has used. Any thread may use it, with the engine lock or without.
class TargetTable {
 public:
  TargetTable(const Members &members, Route &to_neighbours, Route &to_others);

  /// Null unless the rank is a neighbour that has been used. It takes no lock.
  [[gnu::always_inline]] Target *find_neighbour(int rank) const {
    std::uint32_t slot = static_cast<std::uint32_t>(rank) & mask_;
    Target *target = slots_[slot].load(std::memory_order_acquire);
    while (target != nullptr && target->rank != rank) [[unlikely]] {
        slot = next_slot(slot, rank);
        target = slots_[slot].load(std::memory_order_acquire);
      }
    return target;
  }

  /// Fails if the window has no such rank.
  Target &at(int rank) {
    Target *neighbour = find_neighbour(rank);
    return neighbour != nullptr ? *neighbour : find_or_make(rank);
  }

  int window_size() const { return window_size_; }
  /// A rank on which MPI_Win_lock has a claim.
  std::optional<int> find_locked();
  /// `visit` must not use the table.
  void for_each(FunctionRef<void(Target &)> visit);

 private:
  /// Ranks that were dealt to hosts in turn share their low bits, so each takes its own odd steps.
  std::uint32_t next_slot(std::uint32_t slot, int rank) const {
    return (slot + (static_cast<std::uint32_t>(rank) * 0x9e3779b1U >> 16 | 1)) & mask_;
  }
  Target &find_or_make(int rank);

  int window_size_;
  std::uint32_t mask_;
  /// An index of the neighbours, which is at most half full.
  std::unique_ptr<std::atomic<Target *>[]> slots_;
  const Members &members_;
  Route &to_neighbours_;
  Route &to_others_;
  SpinLock lock_;
  Target *last_locked_ = nullptr;
  std::unordered_map<int, std::unique_ptr<Target>> targets_;
};

}  // namespace transom::rma
