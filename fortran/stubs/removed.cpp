// The MPI-1 routines that MPI 3.0 removed and that Fortran 77 programs still call. Their addresses
// are default integers: with 4 bytes, only the differences between nearby addresses mean anything.

#include <vector>

#include "stubs/arguments.hpp"
#include "stubs/errors.hpp"
#include "wide/arguments.hpp"
#include "wide/width.hpp"

using namespace transom::fortran;

namespace {

struct Bounds {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
};

MPI_Datatype datatype_at(const DefaultInteger *numbers, int index = 0) {
  return to_handle<MPI_Datatype>(static_cast<int>(load(numbers, index)));
}

Bounds bounds_of(const DefaultInteger *datatype, DefaultInteger *ierror) {
  Bounds bounds;
  store(ierror, MPI_Type_get_extent(datatype_at(datatype), &bounds.lower, &bounds.extent));
  return bounds;
}

struct Blocks {
  Blocks(const DefaultInteger *number, const DefaultInteger *each_length,
         const DefaultInteger *each_displacement)
      : count(narrowed(load(number), "count")) {
    for (int i = 0; i < count; ++i) {
      lengths.push_back(narrowed(load(each_length, i), "array_of_blocklengths"));
      displacements.push_back(load(each_displacement, i));
    }
  }

  int count;
  std::vector<int> lengths;
  std::vector<MPI_Aint> displacements;
};

/// Calls `construct(result)`.
template <class Construct>
void make_type(const char *name, DefaultInteger *newtype, DefaultInteger *ierror,
               Construct construct) {
  try {
    MPI_Datatype made = MPI_DATATYPE_NULL;
    store(ierror, construct(&made));
    store(newtype, to_number(made));
  } catch (...) {
    store(ierror, report(name, MPI_COMM_SELF));
  }
}

}  // namespace

extern "C" {

void mpi_comm_create_errhandler_(void (*function)(), int *errhandler, int *ierror);
void mpi_comm_get_errhandler_(int *comm, int *errhandler, int *ierror);
void mpi_comm_set_errhandler_(int *comm, int *errhandler, int *ierror);

void mpi_errhandler_create_(void (*function)(), int *errhandler, int *ierror) {
  mpi_comm_create_errhandler_(function, errhandler, ierror);
}

void mpi_errhandler_get_(int *comm, int *errhandler, int *ierror) {
  mpi_comm_get_errhandler_(comm, errhandler, ierror);
}

void mpi_errhandler_set_(int *comm, int *errhandler, int *ierror) {
  mpi_comm_set_errhandler_(comm, errhandler, ierror);
}

void mpi_address_(void *location, DefaultInteger *address, DefaultInteger *ierror) {
  MPI_Aint whole = 0;
  store(ierror, MPI_Get_address(c_buffer(location), &whole));
  store(address, whole);
}

void mpi_type_extent_(const DefaultInteger *datatype, DefaultInteger *extent,
                      DefaultInteger *ierror) {
  store(extent, bounds_of(datatype, ierror).extent);
}

void mpi_type_lb_(const DefaultInteger *datatype, DefaultInteger *displacement,
                  DefaultInteger *ierror) {
  store(displacement, bounds_of(datatype, ierror).lower);
}

void mpi_type_ub_(const DefaultInteger *datatype, DefaultInteger *displacement,
                  DefaultInteger *ierror) {
  const Bounds bounds = bounds_of(datatype, ierror);
  store(displacement, bounds.lower + bounds.extent);
}

void mpi_type_hvector_(const DefaultInteger *count, const DefaultInteger *blocklength,
                       const DefaultInteger *stride, const DefaultInteger *oldtype,
                       DefaultInteger *newtype, DefaultInteger *ierror) {
  make_type("MPI_Type_hvector", newtype, ierror, [&](MPI_Datatype *made) {
    return MPI_Type_create_hvector(narrowed(load(count), "count"),
                                   narrowed(load(blocklength), "blocklength"), load(stride),
                                   datatype_at(oldtype), made);
  });
}

void mpi_type_hindexed_(const DefaultInteger *count, const DefaultInteger *blocklengths,
                        const DefaultInteger *displacements, const DefaultInteger *oldtype,
                        DefaultInteger *newtype, DefaultInteger *ierror) {
  make_type("MPI_Type_hindexed", newtype, ierror, [&](MPI_Datatype *made) {
    const Blocks blocks(count, blocklengths, displacements);
    return MPI_Type_create_hindexed(blocks.count, blocks.lengths.data(),
                                    blocks.displacements.data(), datatype_at(oldtype), made);
  });
}

void mpi_type_struct_(const DefaultInteger *count, const DefaultInteger *blocklengths,
                      const DefaultInteger *displacements, const DefaultInteger *types,
                      DefaultInteger *newtype, DefaultInteger *ierror) {
  make_type("MPI_Type_struct", newtype, ierror, [&](MPI_Datatype *made) {
    const Blocks blocks(count, blocklengths, displacements);
    std::vector<MPI_Datatype> handles(blocks.lengths.size());
    for (int i = 0; i < blocks.count; ++i) handles[i] = datatype_at(types, i);
    return MPI_Type_create_struct(blocks.count, blocks.lengths.data(), blocks.displacements.data(),
                                  handles.data(), made);
  });
}
}
