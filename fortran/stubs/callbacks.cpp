#include "stubs/callbacks.hpp"

#include <compare>
#include <cstdint>
#include <mutex>
#include <new>
#include <set>

#include "stubs/arguments.hpp"
#include "stubs/attribute_values.hpp"

namespace transom::fortran {

struct KeyvalState {
  std::uintptr_t copy;
  std::uintptr_t erase;
  MPI_Aint extra_state;

  auto operator<=>(const KeyvalState &) const = default;
};

struct RequestState {
  Procedure *query;
  Procedure *free;
  Procedure *cancel;
  MPI_Aint extra_state;
  MPI_Aint *callers_variable;
};

namespace {

/// Calls a subroutine whose last argument is `ierror`.
template <class Address, class... Arguments>
int invoke(Address procedure, Arguments *...arguments) {
  int outcome = MPI_SUCCESS;
  reinterpret_cast<void (*)(Arguments * ..., int *)>(procedure)(arguments..., &outcome);
  return outcome;
}

/// Programs count on a callback's changes reaching the variable that they passed, as they do in
/// other MPIs. It may have been a temporary, though, so nothing else touches it.
template <class... Arguments>
int invoke_with_state(Procedure *procedure, RequestState &state, Arguments *...arguments) {
  const MPI_Aint before = state.extra_state;
  const int outcome = invoke(procedure, &state.extra_state, arguments...);
  if (state.extra_state != before) *state.callers_variable = state.extra_state;
  return outcome;
}

/// `Value` is the integer of the keyval's callbacks: address-sized, or default in MPI-1.
template <class Value>
int copy_attribute(const void *handle, int keyval, void *state, void *stored, void *copy,
                   int *is_copied) {
  const auto &callbacks = *static_cast<const KeyvalState *>(state);
  int number = to_number(handle);
  auto extra_state = static_cast<Value>(callbacks.extra_state);
  const auto original = static_cast<Value>(attribute_value(keyval, stored));
  Value in = original;
  Value out = 0;
  *is_copied = 0;
  const int outcome = invoke(callbacks.copy, &number, &keyval, &extra_state, &in, &out, is_copied);
  if (outcome != MPI_SUCCESS || *is_copied == 0) return outcome;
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
  int number = to_number(handle);
  auto extra_state = static_cast<Value>(callbacks.extra_state);
  auto value = static_cast<Value>(attribute_value(keyval, stored));
  const int outcome = invoke(callbacks.erase, &number, &keyval, &value, &extra_state);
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

RequestState *callback_state(Procedure *query, Procedure *free, Procedure *cancel,
                             MPI_Aint &extra_state) {
  return new RequestState{query, free, cancel, extra_state, &extra_state};
}

void discard(RequestState *state) { delete state; }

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
  auto &callbacks = *static_cast<RequestState *>(state);
  return invoke_with_state(callbacks.query, callbacks, status);
}

int grequest_free_function(void *state) {
  auto *callbacks = static_cast<RequestState *>(state);
  const int outcome = invoke_with_state(callbacks->free, *callbacks);
  discard(callbacks);
  return outcome;
}

int grequest_cancel_function(void *state, int complete) {
  auto &callbacks = *static_cast<RequestState *>(state);
  int is_complete = complete != 0 ? 1 : 0;
  return invoke_with_state(callbacks.cancel, callbacks, &is_complete);
}

}  // namespace transom::fortran
