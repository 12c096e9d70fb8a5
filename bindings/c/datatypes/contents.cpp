#include "c/datatypes/contents.hpp"

#include <algorithm>
#include <utility>

#include "api/datatypes.hpp"
#include "datatype/release.hpp"

namespace transom::shim {
namespace {

void require_form(const Contents &contents, bool is_large) {
  if (contents.is_large && !is_large) {
    fail(ErrorClass::type, "the datatype was made by a large-count constructor, so only the ",
         "large-count form of this function can describe it");
  }
}

void require_room(MPI_Count room, std::size_t needed, const char *parameter) {
  if (std::cmp_less(room, needed)) {
    fail(ErrorClass::argument, parameter, " is ", room, ", but the datatype has ", needed);
  }
}

}  // namespace

Contents::~Contents() {
  for (Ingredient &ingredient : types) {
    if (ingredient.contents) datatype::release(std::move(ingredient.contents));
  }
}

void Contents::add_integers(const int *values, MPI_Count count) {
  integers.insert(integers.end(), values, values + count);
}

void Contents::add_count(MPI_Count value) {
  if (is_large) return large_counts.push_back(value);
  integers.push_back(static_cast<int>(value));
}

void Contents::add_address(MPI_Count value) {
  (is_large ? large_counts : addresses).push_back(value);
}

void Contents::add_counts(Integers values, MPI_Count count) {
  if (is_large) return values.append_to(large_counts, count);
  values.append_to(integers, count);
}

void Contents::add_addresses(Integers values, MPI_Count count) {
  values.append_to(is_large ? large_counts : addresses, count);
}

void Contents::add_type(const DatatypeObject &object) {
  types.push_back({object.shared_type, object.contents, object.permanent_handle});
}

MPI_Datatype publish_derived(datatype::DatatypePtr type, Contents contents) {
  return publish<MPI_Datatype>(
      make_pooled<DatatypeObject>(std::move(type), make_pooled<Contents>(std::move(contents))));
}

MPI_Datatype publish_ingredient(const Contents::Ingredient &ingredient) {
  if (ingredient.permanent_handle != MPI_DATATYPE_NULL) return ingredient.permanent_handle;
  return publish<MPI_Datatype>(make_pooled<DatatypeObject>(ingredient.type, ingredient.contents));
}

void type_get_envelope(DatatypeObject &datatype, IntegersOut num_integers,
                       IntegersOut num_addresses, IntegersOut num_large_counts,
                       IntegersOut num_datatypes, int *combiner, bool is_large) {
  const Contents named(MPI_COMBINER_NAMED, false);
  const Contents &contents = datatype.contents ? *datatype.contents : named;
  require_form(contents, is_large);
  num_integers.set(std::ssize(contents.integers));
  num_addresses.set(std::ssize(contents.addresses));
  num_large_counts.set(std::ssize(contents.large_counts));
  num_datatypes.set(std::ssize(contents.types));
  *combiner = contents.combiner;
}

void type_get_contents(DatatypeObject &datatype, MPI_Count max_integers, MPI_Count max_addresses,
                       MPI_Count max_large_counts, MPI_Count max_datatypes, int array_of_integers[],
                       MPI_Aint array_of_addresses[], MPI_Count array_of_large_counts[],
                       MPI_Datatype array_of_datatypes[], bool is_large) {
  if (!datatype.contents) {
    fail(ErrorClass::type, datatype.type().description(), " is a named type, and has no contents");
  }
  const Contents &contents = *datatype.contents;
  require_form(contents, is_large);
  require_room(max_integers, contents.integers.size(), "max_integers");
  require_room(max_addresses, contents.addresses.size(), "max_addresses");
  require_room(max_large_counts, contents.large_counts.size(), "max_large_counts");
  require_room(max_datatypes, contents.types.size(), "max_datatypes");

  std::copy(contents.integers.begin(), contents.integers.end(), array_of_integers);
  std::copy(contents.addresses.begin(), contents.addresses.end(), array_of_addresses);
  std::copy(contents.large_counts.begin(), contents.large_counts.end(), array_of_large_counts);
  for (const Contents::Ingredient &ingredient : contents.types) {
    *array_of_datatypes++ = publish_ingredient(ingredient);
  }
}

}  // namespace transom::shim
