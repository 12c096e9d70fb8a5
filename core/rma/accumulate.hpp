#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <mutex>

#include "base/likely.hpp"
#include "base/mapping.hpp"
#include "datatype/buffer.hpp"
#include "datatype/kernels.hpp"
#include "rma/control.hpp"
#include "rma/thread_state.hpp"

namespace transom::rma {

inline constexpr int largest_comparable = 16;

/// A checked accumulate, fetch or compare-and-swap on memory that this process can reach.
struct Accumulate {
  datatype::Buffer target;
  /// In the window, of all of `target`.
  Range touched;
  datatype::Operation operation;
  /// Empty if nothing changes.
  datatype::Buffer operand;
  /// Takes `fetched_bytes` of the target's old data.
  datatype::Buffer result;
  std::int64_t fetched_bytes;
  /// Null unless it is a compare-and-swap.
  const void *compare = nullptr;
  /// Where it starts in the target's packed data. Unless that is zero, the other buffers are dense.
  std::int64_t offset = 0;
};

enum class Layouts {
  /// All three buffers have the same predefined type, which is dense if anything is fetched or
  /// replaced. The operand is not the result.
  one_run,
  any,
};

void fetch_and_reduce_any_layouts(const Accumulate &accumulate);

/// The result may be the same memory as the operand or the comparand.
[[gnu::always_inline]] inline void compare_and_swap(const Accumulate &swap, std::size_t bytes) {
  std::array<std::byte, largest_comparable> old;
  std::memcpy(old.data(), swap.target.address, bytes);
  if (std::memcmp(old.data(), swap.compare, bytes) == 0) {
    this_thread.has_stored = true;
    std::memmove(swap.target.address, swap.operand.address, bytes);
  } else {
    this_thread.last_read = swap.target.address;
  }
  std::memcpy(swap.result.address, old.data(), bytes);
}

/// Nothing else may be updating the target.
template <Layouts layouts>
[[gnu::always_inline]] inline void apply_with_plain_stores(const Accumulate &accumulate) {
  const datatype::Buffer &target = accumulate.target;
  if (accumulate.compare != nullptr) {
    // Sizes that the compiler knows become single instructions.
    if (accumulate.fetched_bytes == 8) return compare_and_swap(accumulate, 8);
    if (accumulate.fetched_bytes == 4) return compare_and_swap(accumulate, 4);
    return compare_and_swap(accumulate, accumulate.fetched_bytes);
  }
  const bool only_reads = accumulate.operation == datatype::Operation::no_op;
  if (only_reads) {
    this_thread.last_read = target.address;
  } else {
    this_thread.has_stored = true;
  }
  if constexpr (layouts == Layouts::any) {
    fetch_and_reduce_any_layouts(accumulate);
  } else {
    if (accumulate.result.address != nullptr)
      datatype::copy_bytes(accumulate.result.address, target.address, accumulate.fetched_bytes);
    if (only_reads) return;
    const datatype::Element element = target.type->element();
    const std::byte *operand = accumulate.operand.address;
    if (target.count == 1) {
      datatype::scalar_kernel(element, accumulate.operation)(target.address, operand);
    } else {
      datatype::dense_kernel(element, accumulate.operation)(target.address, operand, target.count);
    }
  }
}

inline std::int64_t element_bytes(const Accumulate &accumulate) {
  return accumulate.target.count == 1 ? accumulate.touched.size() : accumulate.target.type->size();
}

/// Whether it is aligned elements of 4 or 8 bytes, and so few that an atomic for each costs no more
/// than a lock.
template <Layouts layouts>
[[gnu::always_inline]] inline bool suits_atomics(const Accumulate &accumulate) {
  const auto &[target, touched, operation, operand, result, fetched_bytes, compare, offset] =
      accumulate;
  const bool only_reads = operation == datatype::Operation::no_op;
  const std::int64_t size = element_bytes(accumulate);
  if (target.count > (only_reads ? 8 : 2) || (size != 8 && size != 4) ||
      (address_of(target.address) & (size - 1)) != 0 ||
      !Stripes::share_stripe(touched.first, touched.end)) {
    return false;
  }
  if constexpr (layouts == Layouts::one_run) return true;
  const auto is_whole = [bytes = touched.size()](const datatype::Buffer &buffer) {
    return buffer.type->is_dense() && buffer.bytes() >= bytes;
  };
  return target.type->is_predefined() && is_whole(target) && (only_reads || is_whole(operand)) &&
         (fetched_bytes == 0 || is_whole(result));
}

/// Whether update_word() makes no call for it.
inline bool needs_no_kernel(datatype::Element element, datatype::Operation operation) {
  using datatype::Element;
  return operation == datatype::Operation::sum
             ? datatype::is_integer(element) || element == Element::float32 ||
                   element == Element::float64
             : operation >= datatype::Operation::replace;
}

/// Returns the old value of the word `offset` bytes in. An update is a full fence, so a flush has
/// nothing left to do.
template <class Word>
[[gnu::always_inline]] inline Word update_word(const Accumulate &accumulate, std::int64_t offset) {
  using datatype::Operation;
  const auto read = [offset](const void *from) {
    Word value;
    std::memcpy(&value, static_cast<const std::byte *>(from) + offset, sizeof value);
    return value;
  };
  std::byte *const address = accumulate.target.address + offset;
  const std::atomic_ref word(*reinterpret_cast<Word *>(address));
  if (accumulate.compare != nullptr) {
    Word old = read(accumulate.compare);
    if (!word.compare_exchange_strong(old, read(accumulate.operand.address)))
      this_thread.last_read = address;
    return old;
  }
  const datatype::Element element = accumulate.target.type->element();
  if (LIKELY(accumulate.operation == Operation::sum && datatype::is_integer(element)))
    return word.fetch_add(read(accumulate.operand.address));
  if (accumulate.operation == Operation::no_op) {
    this_thread.last_read = address;
    return word.load();
  }
  if (accumulate.operation == Operation::replace)
    return word.exchange(read(accumulate.operand.address));
  const Word operand = read(accumulate.operand.address);
  const auto combined = [&](Word value) __attribute__((always_inline)) {
    using Real = std::conditional_t<sizeof(Word) == 8, double, float>;
    if (needs_no_kernel(element, accumulate.operation))
      return std::bit_cast<Word>(std::bit_cast<Real>(operand) + std::bit_cast<Real>(value));
    datatype::scalar_kernel(element, accumulate.operation)(reinterpret_cast<std::byte *>(&value),
                                                           accumulate.operand.address + offset);
    return value;
  };
  Word old = word.load(std::memory_order_relaxed);
  while (!word.compare_exchange_weak(old, combined(old))) {
  }
  return old;
}

template <Layouts layouts, class Word>
[[gnu::always_inline]] inline void update_words(const Accumulate &accumulate) {
  const bool fetches = layouts == Layouts::any ? accumulate.fetched_bytes != 0
                                               : accumulate.result.address != nullptr;
  for (std::int64_t offset = 0; offset < accumulate.touched.size(); offset += sizeof(Word)) {
    const Word old = update_word<Word>(accumulate, offset);
    if (fetches) std::memcpy(accumulate.result.address + offset, &old, sizeof old);
  }
}

template <Layouts layouts>
[[gnu::always_inline]] inline void apply_with_atomics(const Accumulate &accumulate) {
  element_bytes(accumulate) == 8 ? update_words<layouts, std::uint64_t>(accumulate)
                                 : update_words<layouts, std::uint32_t>(accumulate);
}

/// The part of apply() that takes no lock. Returns false, having done nothing, if that is not
/// enough.
template <Layouts layouts>
[[gnu::always_inline]] inline bool try_apply_lock_free(const Accumulate &accumulate,
                                                       Stripes &stripes) {
  return LIKELY(suits_atomics<layouts>(accumulate)) &&
         stripes.at(accumulate.touched.first).try_while_open([&]() __attribute__((always_inline)) {
           apply_with_atomics<layouts>(accumulate);
         });
}

/// Every accumulate that a processor applies goes through here, whatever its route.
template <Layouts layouts>
[[gnu::always_inline]] inline void apply(const Accumulate &accumulate, Stripes &stripes) {
  if (!suits_atomics<layouts>(accumulate)) {
    const Stripes::Guard atomically(stripes, accumulate.touched.first, accumulate.touched.end);
    return apply_with_plain_stores<layouts>(accumulate);
  }
  if (try_apply_lock_free<layouts>(accumulate, stripes)) return;
  Stripe &stripe = stripes.at(accumulate.touched.first);
  const bool is_open = stripe.lock_for_words();
  const std::lock_guard guard(stripe, std::adopt_lock);
  is_open ? apply_with_atomics<layouts>(accumulate) : apply_with_plain_stores<layouts>(accumulate);
}

}  // namespace transom::rma
