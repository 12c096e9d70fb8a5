#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "base/text.hpp"

namespace transom::rma {

enum class LockKind : std::uint8_t { shared, exclusive };

/// The lock of MPI_Win_lock, in shared memory. Whoever cannot have it at once takes a ticket, and
/// nobody passes a ticket, so nobody starves. It never blocks: callers do the waiting.
class FairLock {
 public:
  using Ticket = std::uint64_t;

  bool try_lock(LockKind kind, int rank) {
    return take(
        kind, rank, [](std::uint64_t word) { return !has_queue(word); }, false);
  }

  Ticket join_queue() { return word_.fetch_add(one_ticket) >> tail_shift; }

  /// After it succeeds, the next in the queue may be able to follow.
  bool try_lock_in_turn(LockKind kind, int rank, Ticket ticket) {
    return take(
        kind, rank, [&](std::uint64_t word) { return head(word) == ticket; }, true);
  }

  /// Ignores the queue. The caller's ticket must still be given up with try_leave_queue().
  bool try_share_out_of_turn() {
    return take(
        LockKind::shared, 0, [](std::uint64_t) { return true; }, false);
  }

  bool try_leave_queue(Ticket ticket) {
    std::uint64_t word = word_.load();
    while (head(word) == ticket) {
      if (word_.compare_exchange_weak(word, with_next_head(word))) return true;
    }
    return false;
  }

  /// A full fence. Returns true if somebody is waiting.
  bool unlock(LockKind kind) { return has_queue(word_.fetch_sub(weight(kind))); }

  bool is_awaited() const { return has_queue(word_.load()); }
  Ticket first_in_queue() const { return head(word_.load()); }
  bool is_held(LockKind kind) const {
    return (word_.load() & (kind == LockKind::exclusive ? writer : writer - 1)) != 0;
  }

  std::string describe_holders() const {
    const std::uint64_t word = word_.load();
    if ((word & writer) != 0) return text("held exclusively by rank ", exclusive_holder_.load());
    return text("shared by ", word & (writer - 1), " rank(s)");
  }

 private:
  // From the lowest bit: the number of readers, a writer, the ticket being served, the next ticket.
  static constexpr int ticket_bits = 21;
  static constexpr int tail_shift = 64 - ticket_bits;
  static constexpr int head_shift = tail_shift - ticket_bits;
  static constexpr std::uint64_t writer = 1ULL << (head_shift - 1);
  static constexpr std::uint64_t one_ticket = 1ULL << tail_shift;
  static constexpr std::uint64_t head_mask = one_ticket - (1ULL << head_shift);

  static std::uint64_t weight(LockKind kind) { return kind == LockKind::exclusive ? writer : 1; }
  static Ticket head(std::uint64_t word) { return (word & head_mask) >> head_shift; }
  static bool has_queue(std::uint64_t word) { return head(word) != word >> tail_shift; }
  static std::uint64_t with_next_head(std::uint64_t word) {
    return (word & ~head_mask) | ((word + (1ULL << head_shift)) & head_mask);
  }

  template <class Permit>
  bool take(LockKind kind, int rank, Permit may_enter, bool leaves_queue) {
    const std::uint64_t conflicts = kind == LockKind::exclusive ? 2 * writer - 1 : writer;
    std::uint64_t word = word_.load();
    while ((word & conflicts) == 0 && may_enter(word)) {
      const std::uint64_t next = (leaves_queue ? with_next_head(word) : word) + weight(kind);
      if (!word_.compare_exchange_weak(word, next)) continue;
      if (kind == LockKind::exclusive) exclusive_holder_.store(rank, std::memory_order_relaxed);
      return true;
    }
    return false;
  }

  std::atomic<std::uint64_t> word_;
  /// For reports only.
  std::atomic<int> exclusive_holder_;
};

}  // namespace transom::rma
