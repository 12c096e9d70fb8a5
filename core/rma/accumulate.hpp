#pragma once

#include <array>
#include <cstring>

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
  /// All three buffers have the same dense, predefined type, and the operand is not the result.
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

/// Every accumulate that a processor applies goes through here, whatever its route.
template <Layouts layouts>
[[gnu::always_inline]] inline void apply(const Accumulate &accumulate, Stripes &stripes) {
  const Stripes::Guard atomically(stripes, accumulate.touched.first, accumulate.touched.end);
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

}  // namespace transom::rma
