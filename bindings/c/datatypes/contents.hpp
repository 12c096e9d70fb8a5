#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

#include "c/arguments.hpp"
#include "c/datatypes/datatype_object.hpp"

namespace transom::shim {

/// The arguments of the call that made a type, sorted as MPI_Type_get_contents returns them.
struct Contents {
  /// What a DatatypeObject has, but for its labels.
  struct Ingredient {
    datatype::DatatypePtr type;
    std::shared_ptr<const Contents> contents;
    MPI_Datatype permanent_handle;
  };

  Contents(int combiner, bool is_large) : combiner(combiner), is_large(is_large) {}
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
  std::vector<int> integers;
  std::vector<MPI_Aint> addresses;
  std::vector<MPI_Count> large_counts;
  std::vector<Ingredient> types;
};

MPI_Datatype publish_derived(datatype::DatatypePtr type, Contents contents);

}  // namespace transom::shim
