#pragma once

#include "arguments.hpp"
#include "bytes.hpp"

// mpi4py's buffer specifications, checked against the length of the buffer.
namespace transom::python {

// How one call uses a buffer.
struct Use {
  const char *name;
  Access access;
  int blocks = 1;            // of a collective: one for each peer
  bool is_ignored = false;   // as the receive buffer is away from the root
  bool is_in_place = false;  // None, where MPI.IN_PLACE is allowed, means that
};

// buffer, [buffer, type], [buffer, count, type] or [buffer, (count, displacement), type]
struct Message {
  Bytes bytes;
  const char *name;
  void *address = nullptr;
  MPI_Count count = 0;  // for each block
  MPI_Datatype datatype = MPI_BYTE;
  bool is_ignored;

  [[gnu::always_inline]] Message(PyObject *spec, const Use &use)
      : name(use.name), is_ignored(use.is_ignored) {
    if (use.is_ignored) return;
    count = use.blocks == 1 ? bytes.acquire_array(spec, use.access) : -1;
    if (count >= 0) [[likely]] {
      address = bytes.address;
      datatype = bytes.datatype;
    } else {
      parse(spec, use);
    }
  }

  bool is_in_place() const { return address == MPI_IN_PLACE; }
  PyObject *owner() const { return bytes.owner.get(); }

 private:
  void parse(PyObject *spec, const Use &use);
};

// The arrays of a collective with one count for each block. MPI may read them until it completes.
struct Blocks {
  Bytes bytes;
  Array<std::int64_t> counts;
  Array<std::int64_t> displacements;
  Array<MPI_Datatype> datatypes;
};

class BlockMessage {
 public:
  enum class Types : bool { one, one_for_each_block };

  // [buffer, counts, displacements, type], where all but the buffer may be left out; or with
  // a type for each block, [buffer, counts, byte displacements, types].
  BlockMessage(PyObject *spec, const Use &use, Types types);

  PyObject *owner() const { return owner_.get(); }
  Blocks *operator->() const { return blocks_; }

  MPI_Datatype datatype = MPI_BYTE;

 private:
  void parse_one_type(PyObject *spec, const Use &use);
  void parse_many_types(PyObject *spec, const Use &use);

  Blocks *blocks_;
  Ref owner_;
};

// None, a displacement, or (displacement, count, type). What is left out is as in `local`.
struct Target {
  MPI_Aint displacement = 0;
  MPI_Count count;
  MPI_Datatype datatype;

  [[gnu::always_inline]] Target(PyObject *spec, const Message &local)
      : count(local.count), datatype(local.datatype) {
    if (spec != Py_None) parse(spec);
  }

 private:
  void parse(PyObject *spec);
};

// An operation that only reads may leave its origin None.
inline const Message &first_given(const Message &origin, const Message &result) {
  return origin.owner() == nullptr && origin.count == 0 ? result : origin;
}

[[noreturn, gnu::cold]] void fail_single_element(const Message &message, const Message &result);

// For the atomic operations on one element.
inline void expect_single_element(const Message &message, const Message &result) {
  if (message.count != 1 || message.datatype != result.datatype) [[unlikely]] {
    fail_single_element(message, result);
  }
}

// Checks that the operands of a reduction agree, and returns the one that describes them.
const Message &agree(const Message &input, const Message &output);

}  // namespace transom::python
