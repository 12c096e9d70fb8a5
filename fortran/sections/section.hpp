#pragma once

#include <ISO_Fortran_binding.h>
#include <mpi.h>

#include <cstddef>

namespace transom::fortran {

/// The test on every call's fast path. It may say no for an empty or unallocated array.
[[gnu::always_inline]] inline bool is_contiguous(const CFI_cdesc_t *array) {
  if (array->rank == 0) [[likely]]
    return true;
  auto stride = static_cast<CFI_index_t>(array->elem_len);
  const CFI_dim_t *dimension = array->dim;
  for (const CFI_dim_t *end = dimension + array->rank; dimension != end; ++dimension) {
    if (dimension->sm != stride && dimension->extent != 1) [[unlikely]]
      return false;
    // An unallocated array has arbitrary extents, so this must wrap rather than overflow.
    __builtin_mul_overflow(stride, dimension->extent, &stride);
  }
  return true;
}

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

/// Refuses a count of items that reach outside an array with gaps.
void require_room(const CFI_cdesc_t *array, const char *name, MPI_Count count, int datatype);
void require_room(const Shape &shape, const char *name, MPI_Count count, MPI_Datatype datatype);

/// The address of memory that MPI will use as one block. Refuses an array with gaps.
void *whole_block(const CFI_cdesc_t *array, const char *name);

/// The address of one item of the datatype. Refuses it if it would span a gap.
void *first_item(const CFI_cdesc_t *array, const char *name, int datatype);

}  // namespace transom::fortran
