#include "sections/section_types.hpp"

#include <algorithm>
#include <vector>

#include "stubs/errors.hpp"

namespace transom::fortran {
namespace {

/// The caller's datatype.
struct Item {
  explicit Item(MPI_Datatype handle) : datatype(handle) {
    MPI_Count lower = 0;
    check(PMPI_Type_size_c(handle, &size));
    check(PMPI_Type_get_extent_c(handle, &lower, &extent));
    check(PMPI_Type_get_true_extent_c(handle, &first_byte, &span));
  }

  MPI_Datatype datatype;
  MPI_Count size = 0;
  MPI_Count extent = 0;
  MPI_Count first_byte = 0;
  MPI_Count span = 0;
};

template <class Constructor, class... Arguments>
OwnedType make(Constructor constructor, Arguments... arguments) {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  check(constructor(arguments..., &made));
  return OwnedType(made);
}

/// The usual case, in which each run holds whole items: one vector for each axis. A count that
/// stops short of the section takes whole planes, then whole columns of the next plane, and so on.
OwnedType nested_vectors(const Shape &shape, MPI_Count count, const Item &item) {
  struct Level {
    MPI_Count stride;
    MPI_Count items_per_step;
    MPI_Datatype step;
  };
  std::vector<OwnedType> owned;
  const auto repeat = [&](const Level &level, MPI_Count steps) {
    owned.push_back(make(PMPI_Type_create_hvector_c, steps, 1, level.stride, level.step));
    return owned.back().get();
  };

  std::vector<Level> levels{{item.extent, 1, item.datatype}};
  MPI_Count steps = shape.run / item.extent;
  for (int i = 0; i < shape.rank; ++i) {
    const Level inner = levels.back();
    const MPI_Datatype step = steps == 1 ? inner.step : repeat(inner, steps);
    levels.push_back({shape.axes[i].stride, inner.items_per_step * steps, step});
    steps = shape.axes[i].extent;
  }

  std::vector<MPI_Datatype> pieces;
  std::vector<MPI_Count> offsets;
  MPI_Count offset = 0;
  for (auto level = levels.rbegin(); count > 0; ++level) {
    const MPI_Count whole_steps = count / level->items_per_step;
    if (whole_steps == 0) continue;
    pieces.push_back(repeat(*level, whole_steps));
    offsets.push_back(offset);
    offset += whole_steps * level->stride;
    count %= level->items_per_step;
  }
  if (pieces.size() == 1) return std::move(owned.back());
  const std::vector<MPI_Count> ones(pieces.size(), 1);
  return make(PMPI_Type_create_struct_c, std::ssize(pieces), ones.data(), offsets.data(),
              pieces.data());
}

struct Envelope {
  explicit Envelope(MPI_Datatype datatype) {
    int combiner = 0;
    check(PMPI_Type_get_envelope_c(datatype, &integers, &addresses, &counts, &parts, &combiner));
    if (combiner == MPI_COMBINER_VALUE_INDEX) parts = 0;
  }

  MPI_Count integers = 0;
  MPI_Count addresses = 0;
  MPI_Count counts = 0;
  MPI_Count parts = 0;  ///< None in a predefined datatype.
};

/// The one predefined type that a datatype is made of, or MPI_BYTE if there are several.
MPI_Datatype basic_type(MPI_Datatype datatype) {
  const Envelope envelope(datatype);
  if (envelope.parts == 0) return datatype;
  std::vector<int> integers(envelope.integers);
  std::vector<MPI_Aint> addresses(envelope.addresses);
  std::vector<MPI_Count> counts(envelope.counts);
  std::vector<MPI_Datatype> parts(envelope.parts);
  check(PMPI_Type_get_contents_c(datatype, envelope.integers, envelope.addresses, envelope.counts,
                                 envelope.parts, integers.data(), addresses.data(), counts.data(),
                                 parts.data()));
  MPI_Datatype common = MPI_DATATYPE_NULL;
  for (MPI_Datatype part : parts) {
    const OwnedType owned(Envelope(part).parts > 0 ? part : nullptr);
    const MPI_Datatype basic = basic_type(part);
    common = common == MPI_DATATYPE_NULL || common == basic ? basic : MPI_BYTE;
  }
  return common;
}

/// The offset of each byte of an item, in the order of its type map. Packing memory that holds its
/// own offsets reveals them, one base-256 digit at a time, whatever constructors made the type.
std::vector<MPI_Count> byte_offsets(const Item &item) {
  std::vector<MPI_Count> offsets(item.size);
  std::vector<unsigned char> memory(item.first_byte + item.span);
  std::vector<unsigned char> packed(item.size);
  for (int shift = 0; (memory.size() - 1) >> shift != 0; shift += 8) {
    for (std::size_t i = 0; i < memory.size(); ++i)
      memory[i] = static_cast<unsigned char>(i >> shift);
    MPI_Count position = 0;
    check(PMPI_Pack_c(memory.data(), 1, item.datatype, packed.data(), item.size, &position,
                      MPI_COMM_SELF));
    for (std::size_t i = 0; i < packed.size(); ++i) offsets[i] |= MPI_Count{packed[i]} << shift;
  }
  return offsets;
}

/// Items that straddle the section's gaps: a list of every block.
OwnedType listed_blocks(const Shape &shape, MPI_Count count, const Item &item) {
  std::vector<MPI_Count> starts;
  std::vector<MPI_Count> lengths;
  const std::vector<MPI_Count> offsets = byte_offsets(item);
  for (MPI_Count i = 0; i < count; ++i) {
    for (const MPI_Count offset : offsets) {
      const MPI_Count address = shape.offset_of(i * item.extent + offset);
      if (starts.empty() || starts.back() + lengths.back() != address) {
        starts.push_back(address);
        lengths.push_back(0);
      }
      ++lengths.back();
    }
  }
  // An accumulate needs to know the elements, so bytes are the last resort.
  Item element(basic_type(item.datatype));
  const auto splits_element = [&](MPI_Count length) { return length % element.size != 0; };
  if (element.size != element.extent || std::ranges::any_of(lengths, splits_element))
    element = Item(MPI_BYTE);
  for (MPI_Count &length : lengths) length /= element.size;
  return make(PMPI_Type_create_hindexed_c, std::ssize(starts), lengths.data(), starts.data(),
              element.datatype);
}

OwnedType uncommitted_type(const Shape &shape, const char *name, MPI_Count count,
                           const Item &item) {
  if (item.size == 0) return make(PMPI_Type_contiguous_c, 0, item.datatype);
  require_room(shape, name, support::span_of(count, item.datatype));
  const bool fits_in_runs =
      item.first_byte + item.span <= item.extent && shape.run % item.extent == 0;
  return fits_in_runs ? nested_vectors(shape, count, item) : listed_blocks(shape, count, item);
}

}  // namespace

OwnedType section_type(const Shape &shape, const char *name, MPI_Count count,
                       MPI_Datatype datatype) {
  OwnedType type = uncommitted_type(shape, name, count, Item(datatype));
  MPI_Datatype handle = type.get();
  check(PMPI_Type_commit(&handle));
  return type;
}

}  // namespace transom::fortran
