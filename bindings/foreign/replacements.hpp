#pragma once

#include <mpi.h>

// Called in place of standard functions, with the standard ABI's arguments.
namespace transom::foreign {

/// Says that this is not the standard ABI, which is how mpi4py chooses its module.
int abi_version(int *major, int *minor);
/// The version in the other MPI's header.
int standard_version(int *major, int *minor);

/// Leaves out the keys that are too long for the other ABI, which could not be looked up.
int comm_info(MPI_Comm comm, MPI_Info *info);

// These also know the error classes of the other MPI's extensions.
int error_class(int code, int *result);
int error_string(int code, char *string, int *length);

// These also take MPI_LB and MPI_UB, which both ABIs still have.
int create_struct(int count, const int *lengths, const MPI_Aint *displacements,
                  const MPI_Datatype *types, MPI_Datatype *result);
int type_name(MPI_Datatype datatype, char *name, int *length);
int type_size(MPI_Datatype datatype, int *size);

}  // namespace transom::foreign
