#include "datatype/excerpt.hpp"

#include <algorithm>

#include "base/mapping.hpp"
#include "datatype/cursor.hpp"

namespace transom::datatype {
namespace {

class Cutter {
 public:
  /// Adds the bytes first..end of the stream of a layout that lies at `origin`.
  void add(std::int64_t origin, const LayoutPtr &layout, std::int64_t first, std::int64_t end) {
    if (first == 0 && end == layout->size) return builder_.add(origin, layout);
    if (layout->is_run()) return builder_.add_block(checked_sum(origin, first), end - first);
    if (layout->steps.offsets == nullptr) {
      return add_repeats(origin, layout->steps.stride, part_of(layout, 0), first, end);
    }
    const std::int64_t *starts = layout->starts;
    std::int64_t index = starts != nullptr
                             ? std::upper_bound(starts, starts + layout->count, first) - starts - 1
                             : first / layout->length;
    while (first < end) {
      const std::int64_t start = starts != nullptr ? starts[index] : index * layout->length;
      const std::int64_t stop = std::min(end, start + layout->size_of_part(index));
      const std::int64_t place = checked_sum(origin, layout->steps[index]);
      if (layout->is_leaf()) {
        builder_.add_block(checked_sum(place, first - start), stop - first);
      } else {
        add(place, part_of(layout, index), first - start, stop - start);
      }
      first = stop;
      ++index;
    }
  }

  /// The same for copies of a layout that lie `stride` bytes apart.
  void add_repeats(std::int64_t origin, std::int64_t stride, const LayoutPtr &part,
                   std::int64_t first, std::int64_t end) {
    while (first < end) {
      const std::int64_t place = checked_sum(origin, checked_product(first / part->size, stride));
      const std::int64_t within = first % part->size;
      const std::int64_t whole = within == 0 ? (end - first) / part->size : 0;
      if (whole > 0) {
        builder_.add(place, repeat(whole, stride, part));
        first += whole * part->size;
      } else {
        const std::int64_t bytes = std::min(end - first, part->size - within);
        add(place, part, within, within + bytes);
        first += bytes;
      }
    }
  }

  Placed finish() { return builder_.finish(); }

 private:
  static LayoutPtr part_of(const LayoutPtr &layout, std::int64_t index) {
    return layout->is_leaf() ? run_of(layout->length) : LayoutPtr(layout, &layout->part(index));
  }

  LayoutBuilder builder_;
};

}  // namespace

DatatypePtr excerpt(const Datatype &type, std::int64_t offset, std::int64_t bytes,
                    std::int64_t shift) {
  const Placed &data = type.map().data;
  Cutter cutter;
  cutter.add_repeats(checked_sum(data.origin, shift), type.extent(), data.layout, offset,
                     checked_sum(offset, bytes));
  TypeMap map = byte_type().map();
  map.data = cutter.finish();
  map.padded_end.reset();
  DatatypePtr result = make_pooled<Datatype>(std::move(map));
  result->commit();
  return result;
}

std::int64_t displacement_at(const Datatype &type, std::int64_t offset) {
  // The address is never followed. It lies mid-range, so that no offset wraps around.
  constexpr std::uint64_t start = std::uint64_t{1} << 62;
  Cursor cursor({pointer_to(start), 1, type}, offset % type.size());
  const auto within = static_cast<std::int64_t>(address_of(cursor.peek(1).blocks[0]) - start);
  return checked_sum(checked_product(offset / type.size(), type.extent()), within);
}

}  // namespace transom::datatype
