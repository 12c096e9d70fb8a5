#pragma once

#include <cstring>

#include "base/function_ref.hpp"
#include "base/mapping.hpp"
#include "tools/checker/analysis/access.hpp"
#include "tools/checker/analysis/interval_index.hpp"
#include "tools/checker/process.hpp"

// The origin and result buffers of operations that are not yet complete at the origin.
namespace transom::checker {

struct Window;

struct Buffer {
  /// Null if the buffer is not in use.
  const Source *source = nullptr;
  const Window *window;
  ShapeView shape{Run{}};
  /// Of an origin buffer.
  std::uint64_t checksum;
  /// A fault has been reported, so its contents prove nothing more.
  bool is_excused;
  bool is_freed;
  /// Its operation is complete, and it is kept for the threads that may not know that.
  bool is_retired;
  Buffer *previous;
  Buffer *next;
};

/// Changes whenever more bytes may be out of bounds for some thread.
inline constinit std::atomic<std::uint64_t> buffers_version{1};

inline void change_buffers_version() {
  buffers_version.store(buffers_version.load(std::memory_order_relaxed) + 1,
                        std::memory_order_relaxed);
}

/// Turns the operations on the fast path into ordinary ones. See streaks.hpp.
void adopt_quick_operations();

class BufferSet {
 public:
  const Hull &hull() const { return hull_; }

  [[gnu::always_inline]] void insert(Buffer &buffer) {
    hull_.include(buffer.shape.hull);
    hull_of_all.include(buffer.shape.hull);
    if (first_ != nullptr) first_->previous = &buffer;
    change_buffers_version();
    buffer.previous = nullptr;
    buffer.next = std::exchange(first_, &buffer);
    if (index_ != nullptr) [[unlikely]]
      add_to_index(buffer);
  }

  [[gnu::always_inline]] void erase(Buffer &buffer) {
    (buffer.previous != nullptr ? buffer.previous->next : first_) = buffer.next;
    if (buffer.next != nullptr) buffer.next->previous = buffer.previous;
    if (first_ == nullptr && !has_reservations_) clear_hull();
    if (index_ != nullptr) [[unlikely]]
      remove_from_index(buffer);
  }

  /// For the buffer of a quick operation, which is inserted only if a search comes near it.
  [[gnu::always_inline]] void reserve(Run bytes) {
    hull_.include(bytes);
    has_reservations_ = true;
    change_buffers_version();
  }

  [[gnu::always_inline]] void end_reservations() {
    has_reservations_ = false;
    if (first_ == nullptr) hull_.clear();
  }

  /// Visits those that share a byte with the shape.
  void for_each_overlap(ShapeView shape, FunctionRef<void(Buffer &, Run)> visit);
  /// Visits those whose hulls overlap the run.
  void for_each_near(Run run, FunctionRef<void(Buffer &)> visit);

 private:
  /// It also narrows `hull_of_all`.
  void clear_hull();
  void add_to_index(Buffer &buffer);
  void remove_from_index(Buffer &buffer);

  Buffer *first_ = nullptr;
  Hull hull_;
  bool has_reservations_ = false;
  /// Made when a search would be long.
  IntervalIndex<Buffer> *index_ = nullptr;
};

inline constinit BufferSet origin_buffers;
inline constinit BufferSet result_buffers;

/// It needs no lock.
[[gnu::always_inline]] inline bool may_disturb_buffers(Run bytes, bool is_write) {
  return result_buffers.hull().may_overlap(bytes) ||
         (is_write && origin_buffers.hull().may_overlap(bytes));
}

/// Reports the buffers that an access conflicts with. True if there are any.
bool check_against_buffers(ShapeView shape, bool is_write, FunctionRef<const Source &()> source);
/// Around some bytes, those that this thread may touch until the version changes.
Run harmless_bytes_around(Run bytes, bool is_write);

/// Keeps watching the latest few buffers after their completion. Only threads need that.
void retire_buffer(const Buffer &buffer, const Shape &shape, Stamp done);
void forget_retired_buffers();
/// For memory that was freed unseen, and may go to another thread. It needs no lock.
void distrust_retired_buffers();

void check_freed_buffers(Run bytes, FunctionRef<Finding::Step()> freer);

inline constexpr int poison_byte = 0xfa;
inline constexpr std::uint64_t poison_word = UINT64_MAX / 0xff * poison_byte;

namespace detail {
std::uint64_t checksum_of_runs(ShapeView shape);
void poison_runs(ShapeView shape);
bool deliver_runs(ShapeView shape, const std::byte *stage);

inline std::uint64_t word_at(std::uint64_t address) {
  std::uint64_t word = 0;
  std::memcpy(&word, pointer_to(address), sizeof word);
  return word;
}

/// Calls `quick(length)` with a constant if the shape is a few common bytes, and otherwise
/// `slow()`.
template <class Quick, class Slow>
[[gnu::always_inline]] inline auto by_length(ShapeView shape, Quick quick, Slow slow) {
  if (shape.layout != nullptr) return slow();
  if (shape.hull.length() == 8) return quick(std::integral_constant<std::size_t, 8>());
  if (shape.hull.length() == 4) return quick(std::integral_constant<std::size_t, 4>());
  if (shape.hull.length() == 16) return quick(std::integral_constant<std::size_t, 16>());
  return slow();
}
}  // namespace detail

[[gnu::always_inline]] inline std::uint64_t checksum_of(ShapeView shape) {
  const auto quick = [&](auto length) {
    std::array<std::uint64_t, 2> words{};
    std::memcpy(words.data(), pointer_to(shape.hull.first), length);
    return words[0] + words[1] * 0x9e3779b97f4a7c15;
  };
  return detail::by_length(shape, quick, [&] { return detail::checksum_of_runs(shape); });
}

[[gnu::always_inline]] inline void poison(ShapeView shape) {
  const auto quick = [&](auto length) {
    std::memset(pointer_to(shape.hull.first), poison_byte, length);
  };
  detail::by_length(shape, quick, [&] { detail::poison_runs(shape); });
}

/// Replaces the poison with the staged result. False, having done nothing, unless that is simple.
[[gnu::always_inline]] inline bool try_to_deliver(ShapeView shape, const std::byte *stage) {
  const auto quick = [&](auto length) {
    static constexpr std::array<std::uint64_t, 2> poisoned{poison_word, poison_word};
    if (std::memcmp(pointer_to(shape.hull.first), poisoned.data(), length) != 0) return false;
    std::memcpy(pointer_to(shape.hull.first), stage, length);
    return true;
  };
  return detail::by_length(shape, quick, [] { return false; });
}

/// The same for any shape. False if the program has changed the poison.
[[gnu::always_inline]] inline bool deliver(ShapeView shape, const std::byte *stage) {
  return try_to_deliver(shape, stage) || detail::deliver_runs(shape, stage);
}

[[gnu::cold]] void report_changed(const Buffer &buffer);

}  // namespace transom::checker
