#include "sections/section.hpp"

#include <algorithm>
#include <cinttypes>

#include "stubs/arguments.hpp"
#include "stubs/errors.hpp"

namespace transom::fortran {

bool has_gaps(const CFI_cdesc_t *array) {
  // Programs pass unallocated arrays for buffers that their rank does not use.
  if (array->base_addr == nullptr || array->elem_len == 0 || is_contiguous(array)) return false;
  return std::all_of(array->dim, array->dim + array->rank,
                     [](const CFI_dim_t &dimension) { return dimension.extent > 0; });
}

Shape::Shape(const CFI_cdesc_t *array)
    : bytes(static_cast<MPI_Count>(array->elem_len)), run(bytes) {
  for (int i = 0; i < array->rank; ++i) {
    const Axis axis{array->dim[i].extent, array->dim[i].sm};
    bytes *= axis.extent;
    if (axis.extent == 1) continue;
    if (rank == 0 && axis.stride == run)
      run *= axis.extent;
    else if (rank > 0 && axis.stride == axes[rank - 1].extent * axes[rank - 1].stride)
      axes[rank - 1].extent *= axis.extent;
    else
      axes[rank++] = axis;
  }
}

bool Shape::operator==(const Shape &other) const {
  return run == other.run && std::equal(axes, axes + rank, other.axes, other.axes + other.rank);
}

MPI_Count Shape::offset_of(MPI_Count position) const {
  MPI_Count offset = position % run;
  position /= run;
  for (int i = 0; i < rank; ++i) {
    offset += position % axes[i].extent * axes[i].stride;
    position /= axes[i].extent;
  }
  return offset;
}

void require_room(const Shape &shape, const char *name, MPI_Count count, MPI_Datatype datatype) {
  MPI_Count first_byte = 0;
  MPI_Count span = 0;
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  check(PMPI_Type_get_true_extent_c(datatype, &first_byte, &span));
  check(PMPI_Type_get_extent_c(datatype, &lower, &extent));
  if (span == 0) return;
  const auto last_start = static_cast<__int128>(count - 1) * extent;
  if (first_byte + std::min<__int128>(last_start, 0) < 0)
    refuse(MPI_ERR_TYPE, "the datatype reaches below the first element of the array section %s",
           name);
  if (first_byte + span + std::max<__int128>(last_start, 0) > shape.bytes)
    refuse(MPI_ERR_COUNT,
           "%" PRId64 " items with an extent of %" PRId64
           " bytes do not fit in %s, an array "
           "section of %" PRId64 " bytes",
           count, extent, name, shape.bytes);
}

void require_room(const CFI_cdesc_t *array, const char *name, MPI_Count count, int datatype) {
  const auto handle = to_handle<MPI_Datatype>(datatype);
  if (count > 0 && handle != MPI_DATATYPE_NULL && has_gaps(array))
    require_room(Shape(array), name, count, handle);
}

void *whole_block(const CFI_cdesc_t *array, const char *name) {
  if (!has_gaps(array)) return array->base_addr;
  const Shape shape(array);
  refuse(MPI_ERR_BUFFER,
         "%s must be contiguous, but it is an array section in %" PRId64 " pieces of %" PRId64
         " bytes",
         name, shape.bytes / shape.run, shape.run);
}

void *first_item(const CFI_cdesc_t *array, const char *name, int datatype) {
  const auto handle = to_handle<MPI_Datatype>(datatype);
  if (!has_gaps(array) || handle == MPI_DATATYPE_NULL) return array->base_addr;
  MPI_Count lower = 0;
  MPI_Count extent = 0;
  check(PMPI_Type_get_true_extent_c(handle, &lower, &extent));
  const Shape shape(array);
  if (extent > shape.run)
    refuse(MPI_ERR_BUFFER,
           "%s must hold one item of %" PRId64
           " bytes, but the array section has a gap after "
           "%" PRId64,
           name, extent, shape.run);
  return array->base_addr;
}

}  // namespace transom::fortran
