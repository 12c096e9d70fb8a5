#pragma once

#include "arguments.hpp"
#include "bytes.hpp"

// mpi4py's buffer specifications, checked against the length of the buffer.
namespace transom::python {

// How one call uses a buffer.
struct Use {
  const char *name;
  Access access;
  int blocks;        // 0 where the call does not touch it
  bool is_optional;  // there it may be anything, as the receive buffer may away from the root
  bool is_in_place;  // None, where MPI.IN_PLACE is allowed, means that
};

// buffer, [buffer, type], [buffer, count, type] or [buffer, (count, displacement), type]
struct Message : Bytes {
  const char *name;
  MPI_Count count = 0;  // for each block
  bool is_ignored;

  [[gnu::always_inline]] Message(py::handle spec, const Use &use)
      : name(use.name), is_ignored(use.is_optional && use.blocks == 0) {
    if (is_ignored) {
      datatype = MPI_BYTE;
    } else if (use.blocks > 1 || (count = acquire_array(spec, use.access)) < 0) [[unlikely]] {
      parse(spec, use);
    }
  }

  bool is_in_place() const { return address == MPI_IN_PLACE; }

 private:
  void parse(py::handle spec, const Use &use);
};

// [buffer, counts, displacements, type], where all but the buffer may be left out; or with a type
// for each block, [buffer, counts, byte displacements, types]. MPI reads the arrays until it is
// done.
struct BlockMessage : Bytes {
  std::vector<std::int64_t> counts, displacements;
  std::vector<MPI_Datatype> datatypes;

  BlockMessage(py::handle spec, const Use &use, bool has_many_types);

 private:
  void parse_one_type(py::handle spec, const Use &use);
  void parse_many_types(py::handle spec, const Use &use);
};

// None, a displacement, or (displacement, count, type). What is left out is as in `local`.
struct Target {
  MPI_Aint displacement = 0;
  MPI_Count count;
  MPI_Datatype datatype;

  [[gnu::always_inline]] Target(py::handle spec, const Message &local)
      : count(local.count), datatype(local.datatype) {
    if (!spec.is_none()) parse(spec);
  }

 private:
  void parse(py::handle spec);
};

// An operation that only reads may leave its origin None.
inline const Message &first_given(const Message &origin, const Message &result) {
  return !origin.owner && origin.count == 0 ? result : origin;
}

[[gnu::cold]] void require_same_type(const Message &first, const Message &second);

// For the atomic operations on one element.
inline void require_element(const Message &message, const Message &result) {
  if (message.count != 1) {
    fail(PyExc_ValueError, "%s: expected one element, not %ld", message.name, message.count);
  }
  if (message.datatype != result.datatype) require_same_type(message, result);
}

// Checks that the operands of a reduction agree, and returns the one that describes them.
const Message &agree(const Message &input, const Message &output);

// One buffer given as both operands of a reduction means MPI_IN_PLACE.
inline void *input_address(const Message &input, const Message &output) {
  const bool is_shared = input.address == output.address && input.count > 0 && output.count > 0;
  return is_shared ? MPI_IN_PLACE : input.address;
}

// The `recvcounts` of a reduce-scatter. If it is None, each rank's output buffer gives its count.
std::vector<std::int64_t> to_scattered_counts(py::handle given, const Message &input,
                                              const Message &output, MPI_Comm comm);

}  // namespace transom::python
