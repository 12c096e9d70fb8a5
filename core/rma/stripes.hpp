#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "base/waiting.hpp"

namespace transom::rma {

/// The one source of atomicity. Every accumulate, of any length, from any route, holds the locks of
/// the parts of the target's window that it touches.
class Stripes {
 public:
  /// Holds the locks of bytes first..end.
  class Guard {
   public:
    [[gnu::always_inline]] Guard(Stripes &stripes, std::int64_t first, std::int64_t end)
        : stripes_(stripes) {
      if ((first ^ (end - 1)) >> granule_bits == 0) [[likely]] {
        only_ = &stripes.locks_[index_of(first)].lock;
        only_->lock();
      } else {
        several_ = stripes.lock_several(first, end);
      }
    }
    [[gnu::always_inline]] ~Guard() {
      if (only_ != nullptr) [[likely]] {
        only_->unlock();
      } else {
        stripes_.unlock_several(several_);
      }
    }
    Guard(const Guard &) = delete;
    Guard &operator=(const Guard &) = delete;

   private:
    Stripes &stripes_;
    SpinLock *only_ = nullptr;
    unsigned several_ = 0;
  };

 private:
  static constexpr int count = 8;
  static constexpr int granule_bits = 16;

  struct alignas(cache_line) Padded {
    SpinLock lock;
  };

  static std::size_t index_of(std::int64_t offset) {
    return static_cast<std::size_t>(offset >> granule_bits) % count;
  }

  /// In one order for all, so that two holders cannot wait for each other. Returns their bits.
  [[gnu::noinline]] unsigned lock_several(std::int64_t first, std::int64_t end) {
    const std::int64_t touched = ((end - 1) >> granule_bits) - (first >> granule_bits) + 1;
    const unsigned held = touched >= count
                              ? UINT8_MAX
                              : std::rotl(static_cast<std::uint8_t>((1U << touched) - 1),
                                          static_cast<int>(index_of(first)));
    for (unsigned rest = held; rest != 0; rest &= rest - 1)
      locks_[std::countr_zero(rest)].lock.lock();
    return held;
  }

  [[gnu::noinline]] void unlock_several(unsigned held) {
    for (; held != 0; held &= held - 1) locks_[std::countr_zero(held)].lock.unlock();
  }

  std::array<Padded, count> locks_;
};

}  // namespace transom::rma
