#pragma once

#include <atomic>
#include <cstdint>

#include "base/function_ref.hpp"
#include "memory/pages.hpp"

namespace transom::memory {

class Ledger;

/// Tells a registration cache whether a range still has the pages that it had. They change when the
/// program frees, moves or discards the memory, and when Transom adopts it or gives it back. Make
/// the watch first, pin it, and then register. Any thread may use it.
class Watch {
 public:
  explicit Watch(Pages pages);
  ~Watch();
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;

  /// If not, the program's own calls go unseen, so a registration must not outlive its transfer.
  static bool is_possible();
  bool is_intact() const { return is_seeing_ && (state_ & changed) == 0; }

  /// Changes after any watch or pin has seen its pages change.
  static std::uint64_t count_invalidations() { return invalidations_; }

  /// Keeps Transom from swapping the pages until unpin(). False if they have changed already.
  bool try_pin();
  void unpin() { state_ -= one_pin; }

  // For the holder of the ledger's lock.
  bool is_pinned() const { return state_ >= one_pin; }
  void invalidate();
  /// Invalidates the watches over a range that is about to be swapped. False if one is pinned.
  static bool evict(const Ledger &ledger, Pages range);

 private:
  friend class Pin;
  static constexpr std::uint64_t changed = 1;
  static constexpr std::uint64_t one_pin = 2;

  Watch(Pages pages, bool is_seeing, bool is_lasting);

  static inline std::atomic<std::uint64_t> invalidations_{0};

  Pages pages_;
  bool is_seeing_;
  /// It belongs to a Pin.
  bool is_lasting_;
  std::atomic<std::uint64_t> state_;
};

/// Transom does not swap the pages for as long as this lives.
class Pin {
 public:
  explicit Pin(Pages pages) : watch_(pages, false, true) {}

  /// Whether a hook has seen the program replace them.
  bool have_pages_changed() const { return (watch_.state_ & Watch::changed) != 0; }

  /// The handler runs at the end of each call of the program that has replaced a pin's pages. That
  /// may be inside an allocator or a signal handler, but is outside the ledger's lock.
  static void set_loss_handler(void (*handler)());
  /// Makes such a call.
  static long report_losses_of(FunctionRef<long()> call);

 private:
  Watch watch_;
};

}  // namespace transom::memory
