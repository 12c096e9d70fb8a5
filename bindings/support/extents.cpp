#include "support/extents.hpp"

#include <algorithm>

// Another library of the standard ABI lacks it.
#pragma weak PMPIX_Type_measure

namespace transom::support {
namespace {

__extension__ using Wide = __int128;

std::int64_t clamped(Wide value) {
  constexpr Wide limit = Wide{1} << 62;
  return static_cast<std::int64_t>(std::clamp(value, -limit, limit));
}

/// A span that lies wholly past the limit must not become empty.
Span clamped(Wide low, Wide high, bool is_dense) {
  return {std::min(clamped(low), clamped(high) - 1), clamped(high), is_dense};
}

bool measure(MPI_Datatype datatype, Measures &measures) {
  auto &[size, extent, true_lower_bound, true_extent] = measures;
  if (&PMPIX_Type_measure != nullptr) {
    return PMPIX_Type_measure(datatype, &size, &extent, &true_lower_bound, &true_extent) ==
           MPI_SUCCESS;
  }
  MPI_Count lower_bound = 0;
  return datatype != MPI_DATATYPE_NULL && PMPI_Type_size_c(datatype, &size) == MPI_SUCCESS &&
         PMPI_Type_get_extent_c(datatype, &lower_bound, &extent) == MPI_SUCCESS &&
         PMPI_Type_get_true_extent_c(datatype, &true_lower_bound, &true_extent) == MPI_SUCCESS;
}

}  // namespace

std::array<std::atomic<std::uint8_t>, detail::predefined_count> detail::plain_sizes;

Measures measures_of(MPI_Datatype datatype) {
  if (const MPI_Count size = plain_bytes(1, datatype); size > 0) return {size, size, 0, size};
  Measures measures;
  if (!measure(datatype, measures)) return {};
  const auto index = reinterpret_cast<std::uintptr_t>(datatype) - detail::first_predefined;
  if (index < detail::predefined_count && measures.size == measures.extent &&
      measures.size <= UINT8_MAX) {
    detail::plain_sizes[index].store(static_cast<std::uint8_t>(measures.size),
                                     std::memory_order_relaxed);
  }
  return measures;
}

Span span_of(MPI_Count count, const Measures &measures) {
  if (count <= 0 || measures.size == 0) return {};
  const Wide last = Wide{count - 1} * measures.extent;
  const Wide first = measures.true_lower_bound;
  const bool is_dense =
      measures.size == measures.true_extent && (count == 1 || measures.size == measures.extent);
  return clamped(first + std::min<Wide>(last, 0),
                 first + measures.true_extent + std::max<Wide>(last, 0), is_dense);
}

void Span::include(const Span &block, std::int64_t displacement, std::int64_t unit) {
  if (block.is_empty()) return;
  const Wide shift = Wide{displacement} * unit;
  const Span moved = clamped(block.low + shift, block.high + shift, block.is_dense);
  if (is_empty()) {
    *this = moved;
    return;
  }
  is_dense = is_dense && moved.is_dense && moved.low <= high && moved.high >= low;
  low = std::min(low, moved.low);
  high = std::max(high, moved.high);
}

std::string overrun_text(std::string_view name, const Span &span, std::int64_t bytes) {
  return std::string(name) + " holds " + std::to_string(bytes) +
         " bytes, but the transfer spans bytes " + std::to_string(span.low) + " to " +
         std::to_string(span.high);
}

}  // namespace transom::support
