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
void call_errhandler(Procedure *function, void *owner, void *standard_code, void *, void *) {
  auto handle = Kind::template out<Foreign>(*static_cast<typename Kind::Standard *>(owner));
  int &code = *static_cast<int *>(standard_code);
  const int given = ErrorCode::out(code);
  int result = given;
  // Open MPI's handlers may read a message and a null pointer after the code.
  reinterpret_cast<void (*)(Foreign *, int *, ...)>(function)(&handle, &result, "", nullptr);
  if (result != given) code = ErrorCode::in(result);
}

template <class Foreign>
Foreign handle_out(MPI_Comm handle) {
  return Comm::out<Foreign>(handle);
}
template <class Foreign>
Foreign handle_out(MPI_Datatype handle) {
  return Datatype::out<Foreign>(handle);
}
template <class Foreign>
Foreign handle_out(MPI_Win handle) {
  return Win::out<Foreign>(handle);
}

template <int index, class... Arguments>
int call_procedure(void *state, Arguments... arguments) {
  Procedure *procedure = static_cast<Callbacks *>(state)->procedures[index];
  return ErrorCode::in(reinterpret_cast<int (*)(Arguments...)>(procedure)(arguments...));
}

inline void *extra_state_of(void *state) { return static_cast<Callbacks *>(state)->extra_state; }

/// `call` has the type `Function`, and calls the procedure at `index` in its state.
template <class Function, class Foreign, int index>
struct Relay;

/// Copies an attribute.
template <class Owner, class Foreign, int index>
struct Relay<int(Owner, int, void *, void *, void *, int *), Foreign, index> {
  static int call(Owner owner, int keyval, void *state, void *in, void *out, int *flag) {
    return call_procedure<index>(state, handle_out<Foreign>(owner), keyval, extra_state_of(state),
                                 in, out, flag);
  }
};

/// Deletes an attribute.
template <class Owner, class Foreign, int index>
struct Relay<int(Owner, int, void *, void *), Foreign, index> {
  static int call(Owner owner, int keyval, void *value, void *state) {
    return call_procedure<index>(state, handle_out<Foreign>(owner), keyval, value,
                                 extra_state_of(state));
  }
};

template <class Foreign, int index>
struct Relay<MPI_Grequest_query_function, Foreign, index> {
  static int call(void *state, MPI_Status *status) {
    StatusFields fields{};
    Status::store(fields, *status);
    const int outcome = call_procedure<index>(state, extra_state_of(state), &fields);
    *status = Status::in(fields);
    return outcome;
  }
};

template <class Foreign, int index>
struct Relay<MPI_Grequest_free_function, Foreign, index> {
  static int call(void *state) {
    const int outcome = call_procedure<index>(state, extra_state_of(state));
    delete static_cast<Callbacks *>(state);
    return outcome;
  }
};

template <class Foreign, int index>
struct Relay<MPI_Grequest_cancel_function, Foreign, index> {
  static int call(void *state, int is_complete) {
    return call_procedure<index>(state, extra_state_of(state), is_complete);
  }
};

/// Converts to or from a data representation.
template <class Count, class Foreign, int index>
struct Relay<int(void *, MPI_Datatype, Count, void *, MPI_Offset, void *), Foreign, index> {
  static int call(void *own, MPI_Datatype datatype, Count count, void *in_file, MPI_Offset position,
                  void *state) {
    return call_procedure<index>(state, own, handle_out<Foreign>(datatype), count, in_file,
                                 position, extra_state_of(state));
  }
};

template <class Foreign, int index>
struct Relay<MPI_Datarep_extent_function, Foreign, index> {
  static int call(MPI_Datatype datatype, MPI_Aint *extent, void *state) {
    return call_procedure<index>(state, handle_out<Foreign>(datatype), extent,
                                 extra_state_of(state));
  }
};

}  // namespace transom::foreign
