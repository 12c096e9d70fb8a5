#pragma once

#include <ISO_Fortran_binding.h>
#include <mpi.h>

#include <cstddef>
#include <cstdint>

#include "support/extents.hpp"

namespace transom::fortran {

/// Whether the elements follow each other, and then their size, which is negative for an
/// assumed-size array. It may say no for an empty or unallocated array.
[[gnu::always_inline]] inline bool measure_contiguous(const CFI_cdesc_t *array,
                                                      CFI_index_t &bytes) {
  bytes = static_cast<CFI_index_t>(array->elem_len);
  const CFI_dim_t *dimension = array->dim;
  for (const CFI_dim_t *end = dimension + array->rank; dimension != end; ++dimension) {
    if (dimension->sm != bytes && dimension->extent != 1) [[unlikely]]
      return false;
    // An unallocated array has arbitrary extents, so this must wrap rather than overflow.
    __builtin_mul_overflow(bytes, dimension->extent, &bytes);
  }
  return true;
}

// The tests on every call's fast path. A scalar passes them all, since it may be the first element
// of the data, and so does an assumed-size array.

[[gnu::always_inline]] inline bool is_contiguous(const CFI_cdesc_t *array) {
  if (array->rank == 0) [[likely]]
    return true;
  CFI_index_t bytes = 0;
  return measure_contiguous(array, bytes);
}

/// The stubs inline it for vectors only, since the loop over more dimensions would cost every call
/// the saving of several registers.
template <bool only_vectors>
[[gnu::always_inline]] inline bool surely_holds(const CFI_cdesc_t *array, MPI_Count count,
                                                MPI_Datatype datatype = MPI_BYTE) {
  if (array->rank == 0) return true;
  CFI_index_t bytes = 0;
  if constexpr (only_vectors) {
    const CFI_dim_t &only = array->dim[0];
    if (array->rank != 1 || only.sm != static_cast<CFI_index_t>(array->elem_len)) return false;
    __builtin_mul_overflow(only.sm, only.extent, &bytes);
  } else if (!measure_contiguous(array, bytes)) {
    return false;
  }
  std::int64_t needed = support::plain_size(datatype);
  return needed != 0 && !__builtin_mul_overflow(needed, count, &needed) &&
         static_cast<std::size_t>(needed) <= static_cast<std::size_t>(bytes);
}

inline void *address_of(const CFI_cdesc_t *array) { return array->base_addr; }
inline void *address_of(void *buffer) { return buffer; }

/// Whether it is an array without gaps whose size is known.
bool is_whole_array(const CFI_cdesc_t *array);

/// Whether the array has elements, and gaps between them.
bool has_gaps(const CFI_cdesc_t *array);

/// Where the bytes of an array with gaps lie: equal runs, on a grid with as few axes as possible.
struct Shape {
  struct Axis {
    MPI_Count extent;
    MPI_Count stride;  ///< In bytes, of either sign.

    bool operator==(const Axis &) const = default;
  };

  explicit Shape(const CFI_cdesc_t *array);

  /// The address, relative to the first element, of a byte counted in array element order.
  MPI_Count offset_of(MPI_Count position) const;

  bool operator==(const Shape &other) const;

  MPI_Count bytes = 0;
  MPI_Count run = 0;
  int rank = 0;
  Axis axes[CFI_MAX_RANK];  ///< Only the first `rank` are set.
};

/// Refuses a span that reaches outside an array, whose bytes count in array element order.
void require_room(const CFI_cdesc_t *array, const char *name, const support::Span &span,
                  int error_class);
void require_room(const Shape &shape, const char *name, const support::Span &span);

/// The address of memory that MPI will use as one block. Refuses an array with gaps.
void *whole_block(const CFI_cdesc_t *array, const char *name);

/// The address of one item of the datatype. Refuses it if it would span a gap.
void *first_item(const CFI_cdesc_t *array, const char *name, int datatype);

}  // namespace transom::fortran
