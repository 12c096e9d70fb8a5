#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/pool.hpp"

// Happens-before is tracked with vector clocks. A lane is one line of execution: a rank, or a
// thread or an OpenMP section of one. Lane number n belongs to the rank n modulo the job's size.
namespace transom::checker {

using Lane = std::uint32_t;
/// A process draws the ticks of all its lanes from one counter, which starts at 1.
using Tick = std::uint64_t;

struct Stamp {
  Lane lane = 0;
  Tick tick = 0;
};

/// No clock ever reaches it.
inline constexpr Stamp never{0, UINT64_MAX};

/// For each lane, the latest tick that is known to have happened.
class Clock {
 public:
  Clock() = default;
  explicit Clock(std::span<const Tick> ticks) : ticks_(ticks.begin(), ticks.end()) {}

  Tick operator[](Lane lane) const { return lane < ticks_.size() ? ticks_[lane] : 0; }
  bool knows(Stamp stamp) const { return (*this)[stamp.lane] >= stamp.tick; }
  std::span<const Tick> ticks() const { return ticks_; }

  void raise(Stamp stamp) {
    if (stamp.lane >= ticks_.size()) ticks_.resize(stamp.lane + 1);
    ticks_[stamp.lane] = std::max(ticks_[stamp.lane], stamp.tick);
  }

  void join(std::span<const Tick> other) {
    if (other.size() > ticks_.size()) ticks_.resize(other.size());
    for (std::size_t lane = 0; lane < other.size(); ++lane) {
      ticks_[lane] = std::max(ticks_[lane], other[lane]);
    }
  }

 private:
  PooledVector<Tick> ticks_;
};

}  // namespace transom::checker
