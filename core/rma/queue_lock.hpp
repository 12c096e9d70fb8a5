#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/waiting.hpp"

// The lock of MPI_Win_lock. It lies in shared memory, starts as zeros, and never blocks: callers do
// the waiting.
namespace transom::rma {

enum class LockKind : std::uint8_t { shared, exclusive };

inline bool conflict(LockKind a, LockKind b) {
  return a == LockKind::exclusive || b == LockKind::exclusive;
}

struct LockWaiter {
  int rank;
  LockKind kind;
};

/// A reader must get a lock that only readers hold, since they may be waiting for it. So it
/// overtakes waiting writers after a while. That wait grows each time behind the same writer, or
/// readers whose epochs overlap could keep it out for ever. After each wait, all readers pass at
/// once for as long again, so they lose at most half of their time.
class Overtaking {
 public:
  static constexpr Nanoseconds step = std::chrono::milliseconds(20);

  bool is_due(Nanoseconds waited, Nanoseconds now) const {
    return now < open_until_ || waited >= (waits_ + 1) * step;
  }
  void note_pass(Nanoseconds now) {
    if (now >= open_until_) open_until_ = now + ++waits_ * step;
  }

 private:
  Nanoseconds open_until_;
  std::uint32_t waits_;
};

/// A place in a lock's queue. Each rank of the host has one, so the queue allocates nothing.
struct Seat {
  std::atomic<bool> is_granted;
  LockWaiter waiter;
  /// One more than the number of the seat behind, or zero.
  int next;
};

/// Taking and releasing it with nobody waiting is one atomic each.
class QueueLock {
 public:
  bool try_lock(LockKind kind, int rank) { return take(kind, rank, queued); }
  /// A full fence. If it returns true, the caller must hand the lock over.
  [[nodiscard]] bool unlock(LockKind kind) {
    return word_.fetch_sub(weight(kind)) == queued + weight(kind);
  }
  /// For a reader that has no seat in the queue.
  bool try_overtake(Nanoseconds waited);

  bool is_held(LockKind kind) const {
    return (word_.load() & (kind == LockKind::exclusive ? writer : readers)) != 0;
  }
  std::string describe_holders() const;

 private:
  friend class LockQueue;

  static constexpr std::uint32_t writer = 1U << 30;
  static constexpr std::uint32_t queued = 1U << 31;
  static constexpr std::uint32_t readers = writer - 1;

  static std::uint32_t weight(LockKind kind) { return kind == LockKind::exclusive ? writer : 1; }

  bool take(LockKind kind, int rank, std::uint32_t obstacles) {
    obstacles |= kind == LockKind::exclusive ? writer | readers : writer;
    std::uint32_t word = word_.load();
    while ((word & obstacles) == 0) {
      if (!word_.compare_exchange_weak(word, word + weight(kind))) continue;
      if (kind == LockKind::exclusive) exclusive_holder_.store(rank, std::memory_order_relaxed);
      return true;
    }
    return false;
  }

  bool overtake_if_due(Nanoseconds waited);

  std::atomic<std::uint32_t> word_;
  /// For reports only.
  std::atomic<int> exclusive_holder_;
  /// Guards the list of seats, the word's `queued` bit, and the overtaking.
  SpinLock guard_;
  /// One more than a seat's number, or zero.
  int first_;
  int last_;
  Overtaking overtaking_;
};

/// A lock with its seats, as one process has them mapped. Waiters are served in order.
class LockQueue {
 public:
  LockQueue(QueueLock &lock, Seat *seats) : lock_(lock), seats_(seats) {}

  Seat &seat(int number) const { return seats_[number]; }
  /// The lock may have become free meanwhile, so the caller must then hand it over.
  void join(int seat, LockWaiter waiter);
  /// Gives the lock to the first waiter if no holder conflicts, and returns that one's seat.
  std::optional<int> grant_next();
  /// Gives the lock to a waiting reader out of turn, if that is due and no writer holds it.
  bool try_overtake(int seat, Nanoseconds waited);

  struct Entry {
    int seat;
    LockWaiter waiter;
  };
  std::vector<Entry> list() const;

 private:
  void grant(int seat, int previous_link);

  QueueLock &lock_;
  Seat *seats_;
};

}  // namespace transom::rma
