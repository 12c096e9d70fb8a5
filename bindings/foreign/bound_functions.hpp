#pragma once

#include "foreign/loading.hpp"

// A callback finds the program's function again by its own address, so the program's extra state
// passes through, and nothing is kept for each keyval or request.
namespace transom::foreign {

/// Gives one of a fixed set of functions, which calls `caller` with `function` and then its own
/// arguments: at most six integers or pointers. Null gives null. Throws std::length_error if all
/// are taken.
Procedure *bind_function(Procedure *caller, Procedure *function);

template <class Function, class Caller>
Function *bound(Caller *caller, Procedure *function) {
  return reinterpret_cast<Function *>(
      bind_function(reinterpret_cast<Procedure *>(caller), function));
}

}  // namespace transom::foreign
