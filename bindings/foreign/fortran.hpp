#pragma once

#include "foreign/callbacks.hpp"
#include "stubs/arguments.hpp"
#include "stubs/attribute_values.hpp"
#include "stubs/callbacks.hpp"
#include "stubs/strings.hpp"

// Strings, attributes and callbacks are converted as for Transom's own Fortran. Only the special
// arguments differ, which are variables in the other MPI's common blocks.
namespace transom::foreign {

using namespace transom::fortran;

inline void *fortran_buffer_in(void *buffer) {
  if (buffer == fortran_bottom()) return MPI_BOTTOM;
  if (buffer == fortran_in_place()) return MPI_IN_PLACE;
  return is_fortran_buffer_automatic(buffer) ? MPI_BUFFER_AUTOMATIC : buffer;
}

template <class Fields>
Fields *fortran_status_or_null(Fields *status) {
  const void *address = status;
  return address == fortran_status_ignore() || address == fortran_statuses_ignore() ? nullptr
                                                                                    : status;
}

inline int *fortran_error_codes(int *codes) {
  return codes == fortran_errcodes_ignore() ? MPI_ERRCODES_IGNORE : codes;
}

inline int *fortran_weights_in(int *weights) {
  if (weights == fortran_unweighted()) return MPI_UNWEIGHTED;
  return weights == fortran_weights_empty() ? MPI_WEIGHTS_EMPTY : weights;
}

inline Characters fortran_arguments(Characters words) {
  return is_fortran_argv_null(words.data) ? Characters{} : words;
}

template <class Function>
Procedure *as_procedure(Function *function) {
  return reinterpret_cast<Procedure *>(function);
}

}  // namespace transom::foreign
