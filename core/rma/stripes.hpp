#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"
#include "memory/read_section.hpp"

namespace transom::rma {

/// Makes the accumulates on some parts of a window exclude each other. It starts as zeros.
///
/// A stripe is *closed* at first, and every accumulate holds its lock. A long run of accumulates on
/// a word or two *opens* it, and those then use the processor's atomics and no lock. Any other
/// accumulate closes it again, and waits for the atomics under way.
class alignas(cache_line) Stripe {
 public:
  /// Calls `update()` with no lock, or returns false.
  template <class Update>
  [[gnu::always_inline]] bool try_while_open(Update update) const {
    const std::uint64_t opening = opening_.load(std::memory_order_relaxed);
    if (opening == 0 || memory::hazard_word == nullptr) [[unlikely]]
      return false;
    const memory::Hazard hazard(opening);
    if (opening_.load(std::memory_order_acquire) != opening) [[unlikely]]
      return false;
    update();
    return true;
  }

  /// Returns whether it is open, and so whether the words need atomics all the same.
  [[gnu::always_inline]] bool lock_for_words() {
    lock_.lock();
    if (++words_in_a_row_ >= shortest_run << 2 * closings_) [[unlikely]]
      open();
    return is_open();
  }
  [[gnu::always_inline]] void lock_closed() {
    lock_.lock();
    words_in_a_row_ = 0;
    if (is_open()) [[unlikely]]
      close();
  }
  void unlock() { lock_.unlock(); }

 private:
  /// Closing costs about what this many atomics save, and interrupts every rank of the host. So
  /// each time it takes a longer run to open again.
  static constexpr std::uint32_t shortest_run = 8192;
  static constexpr std::uint32_t most_counted_closings = 4;

  bool is_open() const { return opening_.load(std::memory_order_relaxed) != 0; }
  void open();
  void close();

  /// Tells this opening from those of other stripes. Zero while it is closed.
  std::atomic<std::uint64_t> opening_;
  SpinLock lock_;
  std::uint32_t words_in_a_row_;
  std::uint32_t closings_;
};

/// The stripes of one rank's window. Each 64 KiB of it belongs to one.
class Stripes {
 public:
  /// Holds the stripes of bytes first..end, closed.
  class Guard {
   public:
    [[gnu::always_inline]] Guard(Stripes &stripes, std::int64_t first, std::int64_t end)
        : stripes_(stripes) {
      if (share_stripe(first, end)) [[likely]] {
        only_ = &stripes.at(first);
        only_->lock_closed();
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
    Stripe *only_ = nullptr;
    unsigned several_ = 0;
  };

  static bool share_stripe(std::int64_t first, std::int64_t end) {
    return (first ^ (end - 1)) >> granule_bits == 0;
  }
  Stripe &at(std::int64_t offset) { return stripes_[index_of(offset >> granule_bits)]; }

 private:
  static constexpr int count = 16;
  static constexpr int granule_bits = 16;

  /// Sixteen parts that lie any power of two apart, up to 256 MiB, get sixteen stripes.
  static unsigned index_of(std::int64_t granule) {
    auto bits = static_cast<unsigned>(granule);
    bits ^= bits >> 8;
    return (bits ^ bits >> 4) % count;
  }

  /// In one order for all, so that two holders cannot wait for each other. Returns their bits.
  unsigned lock_several(std::int64_t first, std::int64_t end);
  void unlock_several(unsigned held);

  std::array<Stripe, count> stripes_;
};

}  // namespace transom::rma
