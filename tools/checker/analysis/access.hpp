#pragma once

#include <cstdint>
#include <string>

#include "tools/checker/analysis/clock.hpp"
#include "tools/checker/analysis/shape.hpp"

// An access is a use of a rank's window memory, from its issue to its completion. Whoever makes one
// sends it to the memory's owner, which compares it with the others. Two race if they conflict,
// neither completed before the other was issued, and no lock keeps them apart. That depends on
// their clocks alone, and not on the order in which they ran or arrived.
namespace transom::checker {

enum class Kind : std::uint8_t {
  put,
  get,
  update,
  compare_and_swap,
  atomic_read,
  /// An origin buffer, and a result buffer.
  buffer_read,
  buffer_write,
  load,
  store,
  // Assertions are claims about other ranks' accesses, so they are checked as accesses.
  no_put,
  lock,
  unchecked_lock,
};

constexpr bool is_atomic(Kind kind) { return kind >= Kind::update && kind <= Kind::atomic_read; }
constexpr bool is_lock(Kind kind) { return kind >= Kind::lock; }
constexpr bool is_remote_write(Kind kind) {
  return kind == Kind::put || kind == Kind::update || kind == Kind::compare_and_swap;
}
constexpr bool is_write(Kind kind) {
  return is_remote_write(kind) || kind == Kind::buffer_write || kind == Kind::store;
}

/// What the accesses from one call site have in common.
struct Source {
  struct Traits {
    Kind kind = Kind::load;
    /// The window's hints are accumulate_ops=same_op, or waive some accumulate_ordering.
    bool is_same_op = false;
    bool is_unordered = false;
    /// Of an atomic access: the predefined handles, or 0 if unknown, and an element's bytes.
    std::uint8_t unit = 1;
    std::uint16_t op = 0;
    std::uint16_t datatype = 0;
  };

  /// Counts from 0 in the process that made it.
  std::uint32_t number = 0;
  Traits traits{};
  /// Such as "MPI_Accumulate (MPI_SUM on MPI_INT)".
  std::string action{};
  std::string location{};
};

/// A lock on a rank of a window, and its mode. Zero is none.
struct Lock {
  std::uint32_t value = 0;

  static Lock on(std::uint64_t window, int rank, bool is_exclusive) {
    return {static_cast<std::uint32_t>(mix(window, rank) << 2 | 2 | (is_exclusive ? 1 : 0))};
  }
  bool is_exclusive() const { return (value & 1) != 0; }
  bool excludes(Lock other) const {
    return value >> 1 == other.value >> 1 && (is_exclusive() || other.is_exclusive());
  }
  explicit operator bool() const { return value != 0; }
  bool operator==(const Lock &) const = default;
};

/// Held for the whole of an access: on its own target, and the oldest other one, which a program
/// may use as a mutex.
struct Locks {
  Lock own;
  Lock outer;

  bool exclude(Locks other) const {
    return own.excludes(other.own) || own.excludes(other.outer) || outer.excludes(other.own) ||
           outer.excludes(other.outer);
  }
  bool operator==(const Locks &) const = default;
};

/// The owner may learn that an access is complete before its origin does, from a notification or in
/// MPI_Win_wait. The access is then the so-manyth on a channel, whose count the owner observes.
struct Signal {
  std::uint64_t channel = 0;
  std::uint64_t ordinal = 0;
};

/// The part of an access that is plain numbers.
struct Circumstances {
  std::uint64_t window = 0;
  Locks locks{};
  Signal signal{};
  Stamp issued{};
  Stamp done{};
};

struct Access {
  const Source *source = nullptr;
  Circumstances circumstances;
  /// What had happened at its issue, apart from its own lane.
  Shared<Clock> known;
  /// In the owner's address space.
  Shape shape;
};

}  // namespace transom::checker
