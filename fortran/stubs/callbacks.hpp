#pragma once

#include <mpi.h>

// The callbacks that C would call with other arguments than Fortran expects. C is given the
// function here that has the name of the callback's type, and a state that holds the Fortran
// procedures. Reductions and error handlers need none of this.
namespace transom::fortran {

/// Any Fortran procedure.
using Procedure = void();

struct KeyvalState;
struct CallState;

KeyvalState *callback_state(Procedure *copy, Procedure *erase, MPI_Aint extra_state);
/// For a generalized request or a data representation.
CallState *callback_state(Procedure *first, Procedure *second, Procedure *third,
                          MPI_Aint &extra_state);

/// For a state that C refused. Keyvals share theirs, so those stay.
inline void discard(KeyvalState *) {}
void discard(CallState *state);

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

/// A data representation has two conversions of one type, so these have their parameters' names.
MPI_Datarep_conversion_function read_conversion_fn, write_conversion_fn;
MPI_Datarep_conversion_function_c read_conversion_fn, write_conversion_fn;
MPI_Datarep_extent_function datarep_extent_function;

bool is_null_conversion(Procedure *procedure);

template <class Conversion>
Conversion *c_conversion(Procedure *procedure, Conversion *caller) {
  return is_null_conversion(procedure) ? nullptr : caller;
}

}  // namespace transom::fortran
