#pragma once

#include <mpi.h>

#include <memory>

#include "base/pool.hpp"
#include "c/arguments.hpp"
#include "c/datatypes/datatype_object.hpp"

namespace transom::shim {

/// The arguments of the call that made a type, sorted as MPI_Type_get_contents returns them.
struct Contents {
  /// As many as a three-dimensional subarray has, or more.
  static constexpr std::size_t usual_integers = 16;

  /// What a DatatypeObject has, but for its labels.
  struct Ingredient {
    datatype::DatatypePtr type;
    std::shared_ptr<const Contents> contents;
    MPI_Datatype permanent_handle;
  };

  Contents(int combiner, bool is_large) : combiner(combiner), is_large(is_large) {
    integers.reserve(usual_integers);
    types.reserve(1);
  }
  Contents(Contents &&) = default;
  ~Contents();

  void add_integers(const int *values, MPI_Count count);
  /// In the large-count form, these go to `large_counts` instead.
  void add_count(MPI_Count value);
  void add_address(MPI_Count value);
  void add_counts(Integers values, MPI_Count count);
  void add_addresses(Integers values, MPI_Count count);
  void add_type(const DatatypeObject &object);

  int combiner;
  bool is_large;
  PooledVector<int> integers;
  PooledVector<MPI_Aint> addresses;
  PooledVector<MPI_Count> large_counts;
  PooledVector<Ingredient> types;
};

MPI_Datatype publish_derived(datatype::DatatypePtr type, Contents contents);
/// A new handle for the type, or else its permanent one.
MPI_Datatype publish_ingredient(const Contents::Ingredient &ingredient);

}  // namespace transom::shim
