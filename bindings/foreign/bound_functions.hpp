#pragma once

#include <array>
#include <compare>

#include "foreign/loading.hpp"

// What a callback needs in order to find the program's function again.
namespace transom::foreign {

/// Calls the program's function. An error handler uses only two of the arguments.
using Caller = void(Procedure *, void *, void *, void *, void *);

/// Reductions and error handlers get no state, so each pair has one of a fixed set of functions.
/// Throws std::length_error if all are taken. Null gives null.
Procedure *bind_function(Caller *caller, Procedure *function);

template <class Function>
Function *bound(Caller *caller, Procedure *function) {
  return reinterpret_cast<Function *>(bind_function(caller, function));
}

/// The state that libmpi_abi is given for the other callbacks.
struct Callbacks {
  std::array<Procedure *, 3> procedures;
  void *extra_state;
};

/// MPI does not say when a keyval or a data representation ends, so equal states are shared.
Callbacks *kept(const Callbacks &callbacks);

}  // namespace transom::foreign
