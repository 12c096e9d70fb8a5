#pragma once

#include "foreign/bound_functions.hpp"
#include "foreign/values.hpp"

// The functions that libmpi_abi calls in place of the program's. `Foreign` is the type in which the
// program's function takes a handle.
namespace transom::foreign {

template <class Foreign>
void call_reduction(Procedure *function, void *in, void *inout, void *length, void *datatype) {
  auto handle = Datatype::out<Foreign>(*static_cast<MPI_Datatype *>(datatype));
  reinterpret_cast<void (*)(void *, void *, void *, Foreign *)>(function)(in, inout, length,
                                                                          &handle);
}

template <class Kind, class Foreign>
void call_errhandler(Procedure *function, void *owner, void *standard_code) {
  auto handle = Kind::template out<Foreign>(*static_cast<typename Kind::Standard *>(owner));
  int &code = *static_cast<int *>(standard_code);
  const int given = ErrorCode::out(code);
  int result = given;
  // Open MPI's handlers may read a message and a null pointer after the code.
  reinterpret_cast<void (*)(Foreign *, int *, ...)>(function)(&handle, &result, "", nullptr);
  if (result != given) code = ErrorCode::in(result);
}

template <class Foreign, class Argument>
auto argument_out(Argument argument) {
  if constexpr (std::is_same_v<Argument, MPI_Comm>) {
    return Comm::out<Foreign>(argument);
  } else if constexpr (std::is_same_v<Argument, MPI_Datatype>) {
    return Datatype::out<Foreign>(argument);
  } else if constexpr (std::is_same_v<Argument, MPI_Win>) {
    return Win::out<Foreign>(argument);
  } else {
    return argument;
  }
}

template <class... Arguments>
int call_procedure(Procedure *function, Arguments... arguments) {
  return ErrorCode::in(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...));
}

/// For a callback of the type `Function`, which returns an error code.
template <class Function, class Foreign>
struct Relay;

template <class Foreign, class... Arguments>
struct Relay<int(Arguments...), Foreign> {
  static int call(Procedure *function, Arguments... arguments) {
    return call_procedure(function, argument_out<Foreign>(arguments)...);
  }
};

template <class Foreign>
struct Relay<MPI_Grequest_query_function, Foreign> {
  static int call(Procedure *function, void *state, MPI_Status *status) {
    StatusFields fields{};
    Status::store(fields, *status);
    const int outcome = call_procedure(function, state, &fields);
    *status = Status::in(fields);
    return outcome;
  }
};

}  // namespace transom::foreign
