#pragma once

#include <mpi.h>

// The callbacks that C would call with other arguments than Fortran expects. C is given the
// function here that has the name of the callback's type, and a state that holds the Fortran
// procedures. Reductions and error handlers need none of this.
namespace transom::fortran {

/// Any Fortran procedure.
using Procedure = void();

struct KeyvalState;
struct RequestState;

KeyvalState *callback_state(Procedure *copy, Procedure *erase, MPI_Aint extra_state);
RequestState *callback_state(Procedure *query, Procedure *free, Procedure *cancel,
                             MPI_Aint &extra_state);

/// For a state that C refused. Keyvals share theirs, so those stay.
inline void discard(KeyvalState *) {}
void discard(RequestState *state);

MPI_Comm_copy_attr_function comm_copy_attr_function;
MPI_Comm_delete_attr_function comm_delete_attr_function;
MPI_Type_copy_attr_function type_copy_attr_function;
MPI_Type_delete_attr_function type_delete_attr_function;
MPI_Win_copy_attr_function win_copy_attr_function;
MPI_Win_delete_attr_function win_delete_attr_function;
MPI_Copy_function copy_function;
MPI_Delete_function delete_function;

MPI_Grequest_query_function grequest_query_function;
MPI_Grequest_free_function grequest_free_function;
MPI_Grequest_cancel_function grequest_cancel_function;

}  // namespace transom::fortran
