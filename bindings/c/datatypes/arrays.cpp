#include <algorithm>
#include <vector>

#include "api/datatypes.hpp"
#include "c/datatypes/contents.hpp"
#include "c/foreign_values.hpp"
#include "datatype/constructors.hpp"

namespace transom::shim {
namespace {

void require_shape(int ndims, int order) {
  if (ndims < 1) fail(ErrorClass::dims, "ndims is ", ndims, ", but an array needs a dimension");
  if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN) {
    fail(ErrorClass::argument, "order is ", order, ", not MPI_ORDER_C or MPI_ORDER_FORTRAN");
  }
}

MPI_Count at_least(MPI_Count least, Integers values, int index, const char *parameter) {
  if (values[index] < least) {
    fail(ErrorClass::argument, parameter, "[", index, "] is ", values[index],
         ", but must be at least ", least);
  }
  return values[index];
}

MPI_Count block_size(int dimension, MPI_Count size, int distribution, int argument, int processes) {
  if (distribution == MPI_DISTRIBUTE_NONE) {
    if (processes == 1) return std::max<MPI_Count>(size, 1);
    fail(ErrorClass::argument, "array_of_psizes[", dimension, "] is ", processes,
         ", but must be 1 for MPI_DISTRIBUTE_NONE");
  }
  if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC) {
    fail(ErrorClass::argument, "array_of_distribs[", dimension, "] is ", distribution,
         ", not MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC or MPI_DISTRIBUTE_NONE");
  }
  const MPI_Count least = distribution == MPI_DISTRIBUTE_BLOCK ? (size - 1) / processes + 1 : 1;
  if (argument == MPI_DISTRIBUTE_DFLT_DARG) return std::max<MPI_Count>(least, 1);
  argument = unescaped(argument);
  if (argument < std::max<MPI_Count>(least, 1)) {
    fail(ErrorClass::argument, "array_of_dargs[", dimension, "] is ", argument,
         ", too small a block to distribute ", size, " elements over ", processes, " processes");
  }
  return argument;
}

}  // namespace

void type_create_subarray(int ndims, Integers array_of_sizes, Integers array_of_subsizes,
                          Integers array_of_starts, int order, DatatypeObject &oldtype,
                          MPI_Datatype *newtype, bool is_large) {
  require_shape(ndims, order);
  PooledVector<datatype::Slice> slices;
  for (int dimension = 0; dimension < ndims; ++dimension) {
    const datatype::Slice slice{at_least(0, array_of_sizes, dimension, "array_of_sizes"),
                                at_least(0, array_of_subsizes, dimension, "array_of_subsizes"),
                                at_least(0, array_of_starts, dimension, "array_of_starts")};
    if (slice.start > slice.size - slice.subsize) {
      fail(ErrorClass::argument, "in dimension ", dimension, ", ", slice.subsize,
           " elements from index ", slice.start, " do not fit in a size of ", slice.size);
    }
    slices.push_back(slice);
  }
  if (order == MPI_ORDER_C) std::reverse(slices.begin(), slices.end());

  Contents contents(MPI_COMBINER_SUBARRAY, is_large);
  contents.integers.push_back(ndims);
  contents.add_counts(array_of_sizes, ndims);
  contents.add_counts(array_of_subsizes, ndims);
  contents.add_counts(array_of_starts, ndims);
  contents.integers.push_back(order);
  contents.add_type(oldtype);
  *newtype = publish_derived(datatype::subarray(slices, oldtype.type()), std::move(contents));
}

void type_create_darray(int size, int rank, int ndims, Integers array_of_gsizes,
                        const int array_of_distribs[], const int array_of_dargs[],
                        const int array_of_psizes[], int order, DatatypeObject &oldtype,
                        MPI_Datatype *newtype, bool is_large) {
  require_shape(ndims, order);
  if (size < 1) fail(ErrorClass::argument, "size is ", size, ", but must be at least 1");
  if (rank < 0 || rank >= size) {
    fail(ErrorClass::rank, "rank is ", rank, ", outside a grid of ", size, " processes");
  }
  // The grid of processes is in row-major order, whatever that of the array.
  std::vector<datatype::Deal> deals;
  MPI_Count grid_size = 1;
  for (int dimension = ndims - 1; dimension >= 0 && grid_size <= size; --dimension) {
    const MPI_Count elements = at_least(0, array_of_gsizes, dimension, "array_of_gsizes");
    const MPI_Count processes =
        at_least(1, Integers(array_of_psizes), dimension, "array_of_psizes");
    const MPI_Count block = block_size(dimension, elements, array_of_distribs[dimension],
                                       array_of_dargs[dimension], array_of_psizes[dimension]);
    deals.push_back({elements, block, processes, rank / grid_size % processes});
    grid_size *= processes;
  }
  if (grid_size != size) {
    fail(ErrorClass::argument, "size is ", size, ", but array_of_psizes makes a grid of ",
         std::ssize(deals) < ndims ? "at least " : "", grid_size, " processes");
  }
  if (order == MPI_ORDER_FORTRAN) std::reverse(deals.begin(), deals.end());

  Contents contents(MPI_COMBINER_DARRAY, is_large);
  contents.integers = {size, rank, ndims};
  contents.add_counts(array_of_gsizes, ndims);
  contents.add_integers(array_of_distribs, ndims);
  contents.add_integers(array_of_dargs, ndims);
  contents.add_integers(array_of_psizes, ndims);
  contents.integers.push_back(order);
  contents.add_type(oldtype);
  *newtype =
      publish_derived(datatype::distributed_array(deals, oldtype.type()), std::move(contents));
}

}  // namespace transom::shim
