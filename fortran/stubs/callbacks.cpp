#include "stubs/callbacks.hpp"

#include <array>
#include <compare>
#include <cstdint>
#include <mutex>
#include <new>
#include <set>

#include "stubs/arguments.hpp"
#include "stubs/attribute_values.hpp"

extern "C" transom::fortran::Procedure mpi_conversion_fn_null_, mpi_conversion_fn_null_c_;

namespace transom::fortran {

struct KeyvalState {
  std::uintptr_t copy;
  std::uintptr_t erase;
  MPI_Aint extra_state;

  auto operator<=>(const KeyvalState &) const = default;
};

struct CallState {
  /// Query, free and cancel; or read, write and extent.
  std::array<Procedure *, 3> procedures;
  MPI_Aint extra_state;
  MPI_Aint *callers_variable;
};

namespace {

/// A default INTEGER or LOGICAL for a procedure of either width. A narrow one uses the low half.
using Slot = std::int64_t;

/// Calls a subroutine whose last argument is `ierror`.
template <class Address, class... Arguments>
int invoke(Address procedure, Arguments *...arguments) {
  Slot outcome = MPI_SUCCESS;
  reinterpret_cast<void (*)(Arguments * ..., Slot *)>(procedure)(arguments..., &outcome);
  return static_cast<int>(outcome);
}

/// Programs count on a callback's changes reaching the variable that they passed, as they do in
/// other MPIs. It may have been a temporary, though, so nothing else touches it.
template <class Invoke>
int with_extra_state(CallState &state, Invoke call) {
  const MPI_Aint before = state.extra_state;
  const int outcome = call(&state.extra_state);
  if (state.extra_state != before) *state.callers_variable = state.extra_state;
  return outcome;
}

template <class... Arguments>
int invoke_with_state(Procedure *procedure, CallState &state, Arguments *...arguments) {
  return with_extra_state(state,
                          [&](MPI_Aint *extra) { return invoke(procedure, extra, arguments...); });
}

/// The count has one width or the other, as a slot has.
int convert(int which, void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
            MPI_Offset position, void *state) {
  auto &callbacks = *static_cast<CallState *>(state);
  Slot number = to_number(datatype);
  return with_extra_state(callbacks, [&](MPI_Aint *extra) {
    return invoke(callbacks.procedures[which], userbuf, &number, &count, filebuf, &position, extra);
  });
}

/// `Value` is the integer of the keyval's callbacks: address-sized, or default in MPI-1.
template <class Value>
int copy_attribute(const void *handle, int keyval, void *state, void *stored, void *copy,
                   int *is_copied) {
  const auto &callbacks = *static_cast<const KeyvalState *>(state);
  Slot number = to_number(handle);
  Slot key = keyval;
  Slot extra_state = callbacks.extra_state;
  const auto original = static_cast<Value>(attribute_value(keyval, stored));
  Slot in = original;
  Slot result = 0;
  Slot flag = 0;
  const int outcome = invoke(callbacks.copy, &number, &key, &extra_state, &in, &result, &flag);
  *is_copied = flag != 0 ? 1 : 0;
  if (outcome != MPI_SUCCESS || flag == 0) return outcome;
  const auto out = static_cast<Value>(result);
  try {
    // A pointer that C set stays a pointer when it is merely duplicated.
    if (out == original) retain_attribute(stored);
    *static_cast<void **>(copy) = out == original ? stored : box_attribute(out);
  } catch (const std::bad_alloc &) {
    return MPI_ERR_NO_MEM;
  }
  return MPI_SUCCESS;
}

template <class Value>
int delete_attribute(const void *handle, int keyval, void *stored, void *state) {
  const auto &callbacks = *static_cast<const KeyvalState *>(state);
  Slot number = to_number(handle);
  Slot key = keyval;
  Slot extra_state = callbacks.extra_state;
  Slot value = static_cast<Value>(attribute_value(keyval, stored));
  const int outcome = invoke(callbacks.erase, &number, &key, &value, &extra_state);
  if (outcome == MPI_SUCCESS) release_attribute(stored);
  return outcome;
}

}  // namespace

KeyvalState *callback_state(Procedure *copy, Procedure *erase, MPI_Aint extra_state) {
  // C does not say when a freed keyval loses its last attribute, so states are shared and kept.
  static std::mutex mutex;
  static auto &states = *new std::set<KeyvalState>;
  const KeyvalState state{reinterpret_cast<std::uintptr_t>(copy),
                          reinterpret_cast<std::uintptr_t>(erase), extra_state};
  const std::lock_guard lock(mutex);
  return const_cast<KeyvalState *>(&*states.insert(state).first);
}

CallState *callback_state(Procedure *first, Procedure *second, Procedure *third,
                          MPI_Aint &extra_state) {
  return new CallState{{first, second, third}, extra_state, &extra_state};
}

void discard(CallState *state) { delete state; }

int comm_copy_attr_function(MPI_Comm comm, int keyval, void *state, void *in, void *out,
                            int *flag) {
  return copy_attribute<MPI_Aint>(comm, keyval, state, in, out, flag);
}

int comm_delete_attr_function(MPI_Comm comm, int keyval, void *stored, void *state) {
  return delete_attribute<MPI_Aint>(comm, keyval, stored, state);
}

int type_copy_attr_function(MPI_Datatype datatype, int keyval, void *state, void *in, void *out,
                            int *flag) {
  return copy_attribute<MPI_Aint>(datatype, keyval, state, in, out, flag);
}

int type_delete_attr_function(MPI_Datatype datatype, int keyval, void *stored, void *state) {
  return delete_attribute<MPI_Aint>(datatype, keyval, stored, state);
}

int win_copy_attr_function(MPI_Win win, int keyval, void *state, void *in, void *out, int *flag) {
  return copy_attribute<MPI_Aint>(win, keyval, state, in, out, flag);
}

int win_delete_attr_function(MPI_Win win, int keyval, void *stored, void *state) {
  return delete_attribute<MPI_Aint>(win, keyval, stored, state);
}

int copy_function(MPI_Comm comm, int keyval, void *state, void *in, void *out, int *flag) {
  return copy_attribute<int>(comm, keyval, state, in, out, flag);
}

int delete_function(MPI_Comm comm, int keyval, void *stored, void *state) {
  return delete_attribute<int>(comm, keyval, stored, state);
}

int grequest_query_function(void *state, MPI_Status *status) {
  auto &callbacks = *static_cast<CallState *>(state);
  return invoke_with_state(callbacks.procedures[0], callbacks, status);
}

int grequest_free_function(void *state) {
  auto *callbacks = static_cast<CallState *>(state);
  const int outcome = invoke_with_state(callbacks->procedures[1], *callbacks);
  discard(callbacks);
  return outcome;
}

int grequest_cancel_function(void *state, int complete) {
  auto &callbacks = *static_cast<CallState *>(state);
  Slot is_complete = complete != 0 ? 1 : 0;
  return invoke_with_state(callbacks.procedures[2], callbacks, &is_complete);
}

int read_conversion_fn(void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
                       MPI_Offset position, void *state) {
  return convert(0, userbuf, datatype, count, filebuf, position, state);
}

int read_conversion_fn(void *userbuf, MPI_Datatype datatype, int count, void *filebuf,
                       MPI_Offset position, void *state) {
  return convert(0, userbuf, datatype, count, filebuf, position, state);
}

int write_conversion_fn(void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
                        MPI_Offset position, void *state) {
  return convert(1, userbuf, datatype, count, filebuf, position, state);
}

int write_conversion_fn(void *userbuf, MPI_Datatype datatype, int count, void *filebuf,
                        MPI_Offset position, void *state) {
  return convert(1, userbuf, datatype, count, filebuf, position, state);
}

int datarep_extent_function(MPI_Datatype datatype, MPI_Aint *extent, void *state) {
  auto &callbacks = *static_cast<CallState *>(state);
  Slot number = to_number(datatype);
  return with_extra_state(callbacks, [&](MPI_Aint *extra) {
    return invoke(callbacks.procedures[2], &number, extent, extra);
  });
}

bool is_null_conversion(Procedure *procedure) {
  return procedure == mpi_conversion_fn_null_ || procedure == mpi_conversion_fn_null_c_;
}

}  // namespace transom::fortran
