#include "collectives.hpp"

#include "blocking.hpp"

namespace transom::python {
namespace {

int ask(int (*query)(MPI_Comm, int *), MPI_Comm comm) {
  int answer = 0;
  check(query(comm, &answer));
  return answer;
}

struct Degrees {
  int in = 0;
  int out = 0;
};

Degrees degrees_of(MPI_Comm comm) {
  Degrees degrees;
  const int topology = ask(MPI_Topo_test, comm);
  if (topology == MPI_DIST_GRAPH) {
    int is_weighted = 0;
    check(MPI_Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &is_weighted));
  } else if (topology == MPI_GRAPH) {
    check(MPI_Graph_neighbors_count(comm, ask(MPI_Comm_rank, comm), &degrees.in));
    degrees.out = degrees.in;
  } else if (topology == MPI_CART) {
    degrees.in = degrees.out = 2 * ask(MPI_Cartdim_get, comm);
  }
  return degrees;
}

}  // namespace

int local_size(MPI_Comm comm) { return ask(MPI_Comm_size, comm); }

int peer_count(MPI_Comm comm) {
  return ask(is_intra(comm) ? MPI_Comm_size : MPI_Comm_remote_size, comm);
}

int source_count(MPI_Comm topology) { return degrees_of(topology).in; }

int destination_count(MPI_Comm topology) { return degrees_of(topology).out; }

bool is_intra(MPI_Comm comm) { return ask(MPI_Comm_test_inter, comm) == 0; }

bool is_root(MPI_Comm comm, int root) {
  return root == (is_intra(comm) ? ask(MPI_Comm_rank, comm) : MPI_ROOT);
}

void *input_address(const Message &input, const Message &output) {
  const bool is_shared = input.address == output.address && input.count > 0 && output.count > 0;
  return is_shared ? MPI_IN_PLACE : input.address;
}

ScatteredCounts::ScatteredCounts(PyObject *counts, const Message &input, const Message &output,
                                 MPI_Comm comm)
    : counts_(new Array<std::int64_t>), owner_(own(counts_)) {
  const int size = local_size(comm);
  const bool is_in_place = input_address(input, output) == MPI_IN_PLACE;
  if (!is_in_place && input.datatype != output.datatype) agree(input, output);
  if (counts == Py_None && !is_in_place && is_intra(comm)) {
    *counts_ = Array<std::int64_t>(size);
    int error_code = MPI_SUCCESS;
    {
      const ReleasedGil released(true);
      error_code = MPI_Allgather(&output.count, 1, MPI_COUNT, data(), 1, MPI_COUNT, comm);
    }
    check(error_code);
  } else {
    *counts_ = Array<std::int64_t>(counts, "recvcounts");
    counts_->expect_size(size, "recvcounts");
  }
  MPI_Count total = 0;
  for (int i = 0; i < size; ++i) {
    if (data()[i] < 0 || __builtin_add_overflow(total, data()[i], &total)) {
      fail(PyExc_ValueError, "recvcounts: item %d is %ld", i, data()[i]);
    }
  }
  const Message &whole = is_in_place ? output : input;
  if (whole.count != total) {
    fail(PyExc_ValueError, "%s has a count of %ld, but recvcounts add up to %ld", whole.name,
         whole.count, total);
  }
  const MPI_Count own_count = data()[ask(MPI_Comm_rank, comm)];
  if (!is_in_place && output.count != own_count) {
    fail(PyExc_ValueError, "%s has a count of %ld, but recvcounts gives this rank %ld", output.name,
         output.count, own_count);
  }
}

}  // namespace transom::python
