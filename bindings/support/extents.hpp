#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

// Which bytes of a buffer a call touches. The languages know how large their arrays are, which C
// does not, so they compare the two before they call. Nothing here throws but for lack of memory.
// A negative count or an invalid datatype touches nothing, and the call itself then refuses it.
namespace transom::support {

/// In bytes. All are 0 for a datatype that is null or invalid.
struct Measures {
  MPI_Count size = 0;
  MPI_Count extent = 0;
  MPI_Count true_lower_bound = 0;
  MPI_Count true_extent = 0;
};

Measures measures_of(MPI_Datatype datatype);

/// The bytes from `low` up to `high`, counted from a buffer's address. Both stay within 2^62.
struct Span {
  std::int64_t low = 0;
  std::int64_t high = 0;
  bool is_dense = true;  ///< It has no gaps.

  bool is_empty() const { return low == high; }
  bool fits(std::int64_t bytes) const { return is_empty() || (low >= 0 && high <= bytes); }
  /// Grows to cover a block that is moved by `displacement` units of `unit` bytes.
  void include(const Span &block, std::int64_t displacement, std::int64_t unit);
};

namespace detail {

/// The standard ABI gives every predefined datatype a handle in this range.
inline constexpr std::uintptr_t first_predefined = 0x200;
inline constexpr std::uintptr_t predefined_count = 0x100;

/// The sizes of the predefined datatypes without padding that have been measured, and otherwise 0.
[[gnu::visibility("hidden")]] extern std::array<std::atomic<std::uint8_t>, predefined_count>
    plain_sizes;

}  // namespace detail

/// The size of a predefined datatype without padding, or 0 if that takes a call to find out.
[[gnu::always_inline]] inline std::int64_t plain_size(MPI_Datatype datatype) {
  const auto index = reinterpret_cast<std::uintptr_t>(datatype) - detail::first_predefined;
  if (index >= detail::predefined_count) return 0;
  return detail::plain_sizes[index].load(std::memory_order_relaxed);
}

/// The bytes in `count` items of a predefined datatype, or -1 if that takes a call to find out.
[[gnu::always_inline]] inline std::int64_t plain_bytes(MPI_Count count, MPI_Datatype datatype) {
  const std::int64_t size = plain_size(datatype);
  return size == 0 || static_cast<std::uint64_t>(count) >> 54 != 0 ? -1 : count * size;
}

Span span_of(MPI_Count count, const Measures &measures);

[[gnu::always_inline]] inline Span span_of(MPI_Count count, MPI_Datatype datatype) {
  if (const std::int64_t bytes = plain_bytes(count, datatype); bytes >= 0) [[likely]]
    return {0, bytes};
  return count > 0 ? span_of(count, measures_of(datatype)) : Span{};
}

inline Span span_of_bytes(MPI_Count size) { return {0, size > 0 ? size : 0}; }

/// The items in equal blocks. It saturates.
inline MPI_Count total(MPI_Count count, MPI_Count blocks) {
  MPI_Count items = 0;
  if (count <= 0 || blocks <= 0) return 0;
  return __builtin_mul_overflow(count, blocks, &items) ? INT64_MAX : items;
}

/// The items in blocks that each have a count. It saturates.
template <class Count>
MPI_Count total(const Count *counts, int blocks) {
  MPI_Count items = 0;
  for (int i = 0; i < blocks; ++i)
    if (counts[i] > 0 && __builtin_add_overflow(items, counts[i], &items)) return INT64_MAX;
  return items;
}

/// Blocks of one datatype, whose displacements count items.
template <class Count, class Displacement>
Span span_of(const Count *counts, const Displacement *displacements, MPI_Datatype datatype,
             int blocks) {
  Span all;
  const Measures measures = total(counts, blocks) > 0 ? measures_of(datatype) : Measures{};
  for (int i = 0; i < blocks; ++i)
    all.include(span_of(counts[i], measures), displacements[i], measures.extent);
  return all;
}

/// Blocks that each have a datatype, whose displacements count bytes.
template <class Count, class Displacement>
Span span_of(const Count *counts, const Displacement *displacements, const MPI_Datatype *datatypes,
             int blocks) {
  Span all;
  for (int i = 0; i < blocks; ++i)
    all.include(span_of(counts[i], datatypes[i]), displacements[i], 1);
  return all;
}

/// Says why a span does not fit the buffer called `name`.
[[gnu::cold]] std::string overrun_text(std::string_view name, const Span &span, std::int64_t bytes);

}  // namespace transom::support
