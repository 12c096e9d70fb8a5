#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "datatype/element.hpp"

namespace transom::datatype {

/// to[i] = from[i] `operation` to[i], for adjacent elements in memory.
using DenseKernel = void (*)(std::byte *to, const std::byte *from, std::int64_t count);
/// The same for one element.
using ScalarKernel = void (*)(std::byte *to, const std::byte *from);

struct Places;
/// The same for `count` blocks of `length` bytes or, given `starts`, of starts[i + 1] - starts[i].
using BlockKernel = void (*)(const Places &to, const Places &from, std::int64_t count,
                             std::int64_t length, const std::int64_t *starts);

/// By element, then operation. Every pairing that a type supports has an entry, replace and no_op
/// included.
extern std::array<std::array<DenseKernel, operation_count>, element_count> dense_kernels;
extern const std::array<std::array<ScalarKernel, operation_count>, element_count> scalar_kernels;
/// No entries for replace and no_op, nor for the pairs that have padding.
extern std::array<std::array<BlockKernel, operation_count>, element_count> block_kernels;

inline DenseKernel dense_kernel(Element element, Operation operation) {
  return dense_kernels[static_cast<int>(element)][static_cast<int>(operation)];
}

inline ScalarKernel scalar_kernel(Element element, Operation operation) {
  return scalar_kernels[static_cast<int>(element)][static_cast<int>(operation)];
}

inline BlockKernel block_kernel(Element element, Operation operation) {
  return block_kernels[static_cast<int>(element)][static_cast<int>(operation)];
}

/// memmove, with the sizes of common scalars inline.
inline void copy_bytes(void *to, const void *from, std::size_t bytes) {
  if (bytes == 8) [[likely]] {
    std::memmove(to, from, 8);
  } else if (bytes == 4) {
    std::memmove(to, from, 4);
  } else {
    std::memmove(to, from, bytes);
  }
}

}  // namespace transom::datatype
