#pragma once

#include <mpi.h>

// An attribute is an integer in Fortran and a pointer in C. The standard has C see the address of
// an integer that Fortran set, and Fortran see the value of a pointer that C set. So Fortran's
// integers are kept in boxes, whose addresses are what the library stores.
namespace transom::fortran {

/// The box for a value, with one more reference. Equal values share a box.
void *box_attribute(MPI_Aint value);

/// Adds or drops a reference, if `stored` is a box.
void retain_attribute(void *stored);
void release_attribute(void *stored);

/// What Fortran sees of an attribute, whoever set it.
MPI_Aint attribute_value(int keyval, void *stored);

}  // namespace transom::fortran
