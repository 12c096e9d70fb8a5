#pragma once

#include "messages.hpp"

// What the buffers of a collective depend on: who takes part, and in which role.
namespace transom::python {

int local_size(MPI_Comm comm);

// The size of the group that this process exchanges data with.
int peer_count(MPI_Comm comm);

int source_count(MPI_Comm topology);
int destination_count(MPI_Comm topology);

bool is_intra(MPI_Comm comm);
bool is_root(MPI_Comm comm, int root);

// Whether this process has a block of its own. In an intracommunicator the root has one too.
inline bool is_leaf(int root) { return root != MPI_ROOT && root != MPI_PROC_NULL; }

// One buffer given as both operands of a reduction means MPI_IN_PLACE.
void *input_address(const Message &input, const Message &output);

// The `recvcounts` of a reduce-scatter. If it is None, each rank's output buffer gives its count.
class ScatteredCounts {
 public:
  ScatteredCounts(PyObject *counts, const Message &input, const Message &output, MPI_Comm comm);

  MPI_Count *data() const { return counts_->data(); }
  PyObject *owner() const { return owner_.get(); }

 private:
  Array<std::int64_t> *counts_;
  Ref owner_;
};

}  // namespace transom::python
