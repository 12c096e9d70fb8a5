#pragma once

#include <mpi.h>

#include "c/handles.hpp"
#include "datatype/buffer.hpp"
#include "datatype/element.hpp"

namespace transom::shim {

/// A plain value: an operation in flight keeps a copy, since the user may free the handle.
struct OpObject {
  bool is_predefined = false;
  /// Meaningful only if predefined.
  datatype::Operation operation = datatype::Operation::no_op;
  bool is_commutative = true;
  /// The user's function, which takes an MPI_Count length if `is_large`.
  void (*function)() = nullptr;
  bool is_large = false;

  /// Fails with ErrorClass::operation unless a reduction may apply this to the type. MPI_REPLACE
  /// and MPI_NO_OP are refused: they are for one-sided calls.
  void require_reduces(const datatype::Datatype &type) const;

  /// inout = in op inout. The buffers have one count and one type, whose handle is `datatype`.
  void apply(const datatype::Buffer &inout, const datatype::Buffer &in,
             MPI_Datatype datatype) const;
};

void publish_predefined_operations();

}  // namespace transom::shim
