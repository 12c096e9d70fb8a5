#include "api/topologies.hpp"
#include "c/topologies/topology_of.hpp"

namespace transom::shim {
namespace {

const comm::Grid &grid_of(const CommObject &comm) {
  return topology_of<comm::GridTopology>(comm, "Cartesian").grid;
}

comm::Grid make_grid(const comm::Communicator &communicator, int ndims, const int dims[],
                     const int periods[]) {
  require_non_negative(ndims, "ndims", ErrorClass::dims);
  return {{dims, dims + ndims}, std::vector<bool>(periods, periods + ndims), communicator.size()};
}

std::span<const int> one_per_dimension(const comm::Grid &grid, const int *values,
                                       const char *parameter) {
  if (grid.dimensions() > 0) require_pointer(values, parameter);
  return {values, grid.dims().size()};
}

void require_room(const comm::Grid &grid, int maxdims) {
  if (maxdims < grid.dimensions()) {
    fail(ErrorClass::argument, "maxdims is ", maxdims, ", but the grid has ", grid.dimensions(),
         " dimensions");
  }
}

}  // namespace

void dims_create(int nnodes, int ndims, int dims[]) {
  require_non_negative(ndims, "ndims", ErrorClass::dims);
  if (nnodes < 1) fail(ErrorClass::argument, "nnodes is ", nnodes, ", but must be at least 1");
  int rest = nnodes;
  int open = 0;
  for (int dimension = 0; dimension < ndims; ++dimension) {
    const int extent = dims[dimension];
    if (extent < 0)
      fail(ErrorClass::dims, "dims[", dimension, "] is ", extent, ", which is negative");
    if (extent == 0) {
      ++open;
    } else if (rest % extent == 0) {
      rest /= extent;
    } else {
      fail(ErrorClass::dims, "nnodes is ", nnodes, ", which is no multiple of ",
           MPI_Count{nnodes / rest} * extent, ", the product of the dims given up to dims[",
           dimension, "]");
    }
  }
  if (open == 0 && rest != 1) {
    fail(ErrorClass::dims, "nnodes is ", nnodes, ", but the product of dims is ", nnodes / rest);
  }
  for (const int factor : comm::balanced_factors(rest, open)) {
    while (*dims != 0) ++dims;
    *dims = factor;
  }
}

void cart_create(CommObject &comm_old, int ndims, const int dims[], const int periods[], int,
                 MPI_Comm *comm_cart) {
  *comm_cart = MPI_COMM_NULL;
  comm::Communicator &parent = require_intra(comm_old);
  *comm_cart =
      publish_communicator(attach_grid(parent, make_grid(parent, ndims, dims, periods)), comm_old);
}

void cart_map(CommObject &comm, int ndims, const int dims[], const int periods[], int *newrank) {
  const comm::Communicator &communicator = require_intra(comm);
  *newrank = mapped_rank(communicator, make_grid(communicator, ndims, dims, periods).size());
}

void cart_sub(CommObject &comm, const int remain_dims[], MPI_Comm *newcomm) {
  const comm::Grid &grid = grid_of(comm);
  const auto keep = one_per_dimension(grid, remain_dims, "remain_dims");
  *newcomm = publish_communicator(attach_subgrid(*comm.communicator, grid, keep), comm);
}

void cartdim_get(CommObject &comm, int *ndims) { *ndims = grid_of(comm).dimensions(); }

void cart_get(CommObject &comm, int maxdims, int dims[], int periods[], int coords[]) {
  const comm::Grid &grid = grid_of(comm);
  require_room(grid, maxdims);
  copy_out(grid.dims(), maxdims, dims);
  copy_out(grid.periods(), maxdims, periods);
  copy_out(grid.coordinates_of(comm.communicator->rank()), maxdims, coords);
}

void cart_coords(CommObject &comm, int rank, int maxdims, int coords[]) {
  const comm::Grid &grid = grid_of(comm);
  require_room(grid, maxdims);
  copy_out(grid.coordinates_of(rank), maxdims, coords);
}

void cart_rank(CommObject &comm, const int coords[], int *rank) {
  const comm::Grid &grid = grid_of(comm);
  *rank = grid.rank_at(one_per_dimension(grid, coords, "coords"));
}

void cart_shift(CommObject &comm, int direction, int disp, int *rank_source, int *rank_dest) {
  const comm::Grid &grid = grid_of(comm);
  if (direction < 0 || direction >= grid.dimensions()) {
    fail(ErrorClass::argument, "direction is ", direction, ", but the grid has ", grid.dimensions(),
         " dimensions");
  }
  *rank_source = grid.shifted(comm.communicator->rank(), direction, -MPI_Count{disp});
  *rank_dest = grid.shifted(comm.communicator->rank(), direction, disp);
}

}  // namespace transom::shim
