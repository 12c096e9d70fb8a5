// The MPI-1 routines that MPI 3.0 removed and that Fortran 77 programs still call. Their addresses
// are default integers, so only the differences between nearby addresses mean anything.

#include <vector>

#include "stubs/arguments.hpp"
#include "stubs/errors.hpp"

using namespace transom::fortran;

namespace {

struct Bounds {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
};

Bounds bounds_of(int datatype, int *ierror) {
  Bounds bounds;
  *ierror = MPI_Type_get_extent(to_handle<MPI_Datatype>(datatype), &bounds.lower, &bounds.extent);
  return bounds;
}

/// Calls `construct(displacements, result)` with the displacements widened.
template <class Construct>
int make_type(const char *name, int count, const int *displacements, int *newtype,
              Construct construct) {
  try {
    const std::vector<MPI_Aint> wide(displacements, displacements + (count > 0 ? count : 0));
    MPI_Datatype made = MPI_DATATYPE_NULL;
    const int outcome = construct(wide.data(), &made);
    *newtype = to_number(made);
    return outcome;
  } catch (...) {
    return report(name, MPI_COMM_SELF);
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

void mpi_address_(void *location, int *address, int *ierror) {
  MPI_Aint wide = 0;
  *ierror = MPI_Get_address(c_buffer(location), &wide);
  *address = static_cast<int>(wide);
}

void mpi_type_extent_(const int *datatype, int *extent, int *ierror) {
  *extent = static_cast<int>(bounds_of(*datatype, ierror).extent);
}

void mpi_type_lb_(const int *datatype, int *displacement, int *ierror) {
  *displacement = static_cast<int>(bounds_of(*datatype, ierror).lower);
}

void mpi_type_ub_(const int *datatype, int *displacement, int *ierror) {
  const Bounds bounds = bounds_of(*datatype, ierror);
  *displacement = static_cast<int>(bounds.lower + bounds.extent);
}

void mpi_type_hvector_(const int *count, const int *blocklength, const int *stride,
                       const int *oldtype, int *newtype, int *ierror) {
  *ierror = make_type("MPI_Type_hvector", 1, stride, newtype, [&](auto *wide, auto *made) {
    return MPI_Type_create_hvector(*count, *blocklength, *wide, to_handle<MPI_Datatype>(*oldtype),
                                   made);
  });
}

void mpi_type_hindexed_(const int *count, const int *blocklengths, const int *displacements,
                        const int *oldtype, int *newtype, int *ierror) {
  *ierror =
      make_type("MPI_Type_hindexed", *count, displacements, newtype, [&](auto *wide, auto *made) {
        return MPI_Type_create_hindexed(*count, blocklengths, wide,
                                        to_handle<MPI_Datatype>(*oldtype), made);
      });
}

void mpi_type_struct_(const int *count, const int *blocklengths, const int *displacements,
                      const int *types, int *newtype, int *ierror) {
  *ierror =
      make_type("MPI_Type_struct", *count, displacements, newtype, [&](auto *wide, auto *made) {
        HandleArray<MPI_Datatype> handles(types, *count);
        return MPI_Type_create_struct(*count, blocklengths, wide, handles.data(), made);
      });
}
}
