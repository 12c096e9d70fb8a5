#include "c/datatypes/rebuilding.hpp"

#include <unordered_map>

#include "api/datatypes.hpp"
#include "datatype/constructors.hpp"
#include "datatype/excerpt.hpp"

namespace transom::shim {
namespace {

using datatype::DatatypePtr;
using datatype::Signature;

/// Takes a constructor's arguments in the order in which Contents was given them.
class RecordedArguments {
 public:
  explicit RecordedArguments(const Contents &contents)
      : is_large_(contents.is_large),
        integers_(contents.integers.data()),
        addresses_(contents.addresses.data()),
        large_counts_(contents.large_counts.data()) {}

  const int *integers(MPI_Count count) { return take(integers_, count); }
  Integers counts(MPI_Count count) {
    return is_large_ ? Integers(take(large_counts_, count)) : Integers(take(integers_, count));
  }
  Integers addresses(MPI_Count count) {
    return Integers(take(is_large_ ? large_counts_ : addresses_, count));
  }
  int integer() { return *integers(1); }
  MPI_Count count() { return counts(1)[0]; }
  MPI_Count address() { return addresses(1)[0]; }

 private:
  template <class Value>
  static const Value *take(const Value *&next, MPI_Count count) {
    return std::exchange(next, next + count);
  }

  bool is_large_;
  const int *integers_;
  const MPI_Count *addresses_;
  const MPI_Count *large_counts_;
};

MPI_Datatype construct_array(int combiner, RecordedArguments &given, DatatypeObject &old) {
  MPI_Datatype made = MPI_DATATYPE_NULL;
  if (combiner == MPI_COMBINER_SUBARRAY) {
    const int ndims = given.integer();
    const Integers sizes = given.counts(ndims);
    const Integers subsizes = given.counts(ndims);
    const Integers starts = given.counts(ndims);
    type_create_subarray(ndims, sizes, subsizes, starts, given.integer(), old, &made, true);
    return made;
  }
  const int *head = given.integers(3);
  const int ndims = head[2];
  const Integers sizes = given.counts(ndims);
  const int *distributions = given.integers(ndims);
  const int *blocks = given.integers(ndims);
  const int *processes = given.integers(ndims);
  type_create_darray(head[0], head[1], ndims, sizes, distributions, blocks, processes,
                     given.integer(), old, &made, true);
  return made;
}

/// For the constructors that take one old type.
MPI_Datatype construct_again(int combiner, RecordedArguments &given, DatatypeObject &old) {
  if (combiner == MPI_COMBINER_SUBARRAY || combiner == MPI_COMBINER_DARRAY) {
    return construct_array(combiner, given, old);
  }
  MPI_Datatype made = MPI_DATATYPE_NULL;
  if (combiner == MPI_COMBINER_RESIZED) {
    const MPI_Count lower_bound = given.address();
    type_create_resized(old, lower_bound, given.address(), &made, true);
    return made;
  }
  const MPI_Count count = given.count();
  if (combiner == MPI_COMBINER_CONTIGUOUS) {
    type_contiguous(count, old, &made, true);
    return made;
  }
  const bool is_ragged = combiner == MPI_COMBINER_INDEXED || combiner == MPI_COMBINER_HINDEXED;
  const Integers lengths = given.counts(is_ragged ? count : 1);
  switch (combiner) {
    case MPI_COMBINER_VECTOR:
      type_vector(count, lengths[0], given.count(), old, &made, true);
      break;
    case MPI_COMBINER_HVECTOR:
      type_create_hvector(count, lengths[0], given.address(), old, &made, true);
      break;
    case MPI_COMBINER_INDEXED:
      type_indexed(count, lengths, given.counts(count), old, &made, true);
      break;
    case MPI_COMBINER_HINDEXED:
      type_create_hindexed(count, lengths, given.addresses(count), old, &made, true);
      break;
    case MPI_COMBINER_INDEXED_BLOCK:
      type_create_indexed_block(count, lengths[0], given.counts(count), old, &made, true);
      break;
    default:
      type_create_hindexed_block(count, lengths[0], given.addresses(count), old, &made, true);
  }
  return made;
}

class Rebuilder {
 public:
  explicit Rebuilder(FunctionRef<std::int64_t(const Signature &)> size_of) : size_of_(size_of) {}

  DatatypePtr rebuild(const Contents::Ingredient &type, std::int64_t depth) {
    if (depth > datatype::deepest_excerpt) {
      fail(ErrorClass::type, "the datatype nests more than ", datatype::deepest_excerpt,
           " levels deep, which is too deep to convert");
    }
    // Types share their parts, so each is rebuilt once.
    DatatypePtr &result = done_[type.type.get()];
    if (!result) {
      result = type.type->is_predefined() ? rebuild_predefined(*type.type)
                                          : rebuild_derived(*type.contents, depth + 1);
    }
    return result;
  }

 private:
  /// A pair's two members lie side by side.
  DatatypePtr rebuild_predefined(const datatype::Datatype &type) const {
    const Signature &signature = *type.map().signature;
    datatype::Composer composer;
    std::vector<DatatypePtr> members;
    std::int64_t end = 0;
    for_each_run(signature, 0, whole_primitives_in(signature, type.size()),
                 [&](const Signature &primitive, std::int64_t count) {
                   const std::int64_t size = size_of_(primitive);
                   datatype::TypeMap map;
                   map.data.layout = datatype::run_of(size);
                   map.signature = std::make_shared<Signature>(primitive.element, size, size);
                   members.push_back(make_pooled<datatype::Datatype>(std::move(map)));
                   composer.add(end, count, *members.back());
                   end += count * size;
                 });
    return composer.finish();
  }

  DatatypePtr rebuild_derived(const Contents &contents, std::int64_t depth) {
    RecordedArguments given(contents);
    if (contents.combiner == MPI_COMBINER_STRUCT) {
      const MPI_Count count = given.count();
      const Integers lengths = given.counts(count);
      const Integers displacements = given.addresses(count);
      datatype::Composer composer;
      for (MPI_Count index = 0; index < count; ++index) {
        composer.add(displacements[index], lengths[index], *rebuild(contents.types[index], depth));
      }
      return composer.finish();
    }
    DatatypeObject old(rebuild(contents.types.front(), depth), nullptr);
    if (contents.combiner == MPI_COMBINER_DUP) return old.shared_type;
    MPI_Datatype made = construct_again(contents.combiner, given, old);
    DatatypePtr result = find(made)->shared_type;
    retire(&made);
    return result;
  }

  FunctionRef<std::int64_t(const Signature &)> size_of_;
  std::unordered_map<const datatype::Datatype *, DatatypePtr> done_;
};

}  // namespace

DatatypePtr rebuilt(const Contents::Ingredient &type,
                    FunctionRef<std::int64_t(const Signature &)> size_of) {
  return Rebuilder(size_of).rebuild(type, 0);
}

}  // namespace transom::shim
