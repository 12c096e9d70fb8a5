#include "sections/section.hpp"

#include <algorithm>
#include <cinttypes>
#include <span>

#include "stubs/arguments.hpp"
#include "stubs/errors.hpp"

namespace transom::fortran {
namespace {

std::span<const CFI_dim_t> dimensions_of(const CFI_cdesc_t *array) {
  const CFI_dim_t *first = array->dim;  // flang's is a class that converts to a pointer
  return {first, first + array->rank};
}

[[noreturn]] void refuse_overrun(const char *name, const support::Span &span, std::int64_t bytes,
                                 int error_class) {
  refuse(span.low < 0 ? MPI_ERR_TYPE : error_class, "%s",
         support::overrun_text(name, span, bytes).c_str());
}

}  // namespace

bool is_whole_array(const CFI_cdesc_t *array) {
  return array->rank > 0 && array->base_addr != nullptr && !has_gaps(array) &&
         std::ranges::all_of(dimensions_of(array),
                             [](const CFI_dim_t &dimension) { return dimension.extent >= 0; });
}

bool has_gaps(const CFI_cdesc_t *array) {
  // Programs pass unallocated arrays for buffers that their rank does not use.
  if (array->base_addr == nullptr || array->elem_len == 0 || is_contiguous(array)) return false;
  return std::ranges::all_of(dimensions_of(array),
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

void require_room(const CFI_cdesc_t *array, const char *name, const support::Span &span,
                  int error_class) {
  auto bytes = static_cast<CFI_index_t>(array->elem_len);
  for (const CFI_dim_t &dimension : dimensions_of(array)) bytes *= dimension.extent;
  if (!span.fits(bytes)) refuse_overrun(name, span, bytes, error_class);
}

void require_room(const Shape &shape, const char *name, const support::Span &span) {
  if (!span.fits(shape.bytes)) refuse_overrun(name, span, shape.bytes, MPI_ERR_COUNT);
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
  if (!has_gaps(array)) return array->base_addr;
  const MPI_Count extent = support::measures_of(to_handle<MPI_Datatype>(datatype)).true_extent;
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
