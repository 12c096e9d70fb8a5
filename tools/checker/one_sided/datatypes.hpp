#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <vector>

#include "tools/checker/analysis/shape.hpp"

namespace transom::checker {

struct DatatypeFacts {
  struct Part {
    MPI_Datatype basic;
    MPI_Count bytes;
  };

  MPI_Count size = 0;
  /// The predefined types in order. The data is this over and over. It is empty if it is unknown,
  /// or too intricate to compare.
  std::vector<Part> signature;

  /// The one predefined type that it is made of, or else null.
  MPI_Datatype basic() const {
    return signature.size() == 1 ? signature[0].basic : MPI_DATATYPE_NULL;
  }
};

/// Empty if the handle is not valid.
Shared<const DatatypeFacts> facts_of(MPI_Datatype datatype);

struct DataShape {
  /// Counted from the buffer's address, modulo 2^64.
  Shape shape;
  bool names_bytes_twice = false;
};

/// Where the first bytes of a valid datatype's data lie. Nothing if there are too many blocks.
std::optional<DataShape> shape_of(MPI_Datatype datatype, MPI_Count bytes);

/// The first predefined types that differ within so many bytes.
std::optional<std::pair<MPI_Datatype, MPI_Datatype>> find_mismatch(const DatatypeFacts &one,
                                                                   const DatatypeFacts &other,
                                                                   MPI_Count bytes);

std::string name_of(MPI_Datatype datatype);

}  // namespace transom::checker
