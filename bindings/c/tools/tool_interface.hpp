#pragma once

#include <mpi.h>

#include <cstdint>
#include <string_view>

#include "base/function_ref.hpp"

// What the MPI_T calls share. They return their errors, and never call a handler.
namespace transom::shim {

/// Runs one call under the interface's lock, if MPI_T_init_thread has opened it.
int tool_call(FunctionRef<int()> body) noexcept;

/// Part of the last MPI_T_finalize, under the lock.
void drop_control_handles();
void drop_performance_sessions();

/// MPI_T lets the caller leave out any result by passing null.
template <class Value>
void give_result(Value *result, std::type_identity_t<Value> value) {
  if (result != nullptr) *result = value;
}
void give_result(char *buffer, int *length, std::string_view value);

/// A call that only gives a number.
int give_number(int *result, std::size_t number);

/// Searches a table of things that have a name(), and returns the call's code.
template <class Table>
int find_by_name(const Table &table, const char *name, int *index) {
  if (name == nullptr || index == nullptr) return MPI_T_ERR_INVALID;
  for (std::size_t position = 0; position < table.size(); ++position) {
    if (std::string_view(table[position]->name()) != name) continue;
    *index = static_cast<int>(position);
    return MPI_SUCCESS;
  }
  return MPI_T_ERR_INVALID_NAME;
}

/// Handles are numbers that are never issued twice, so a stale one is recognised.
std::uintptr_t next_tool_handle();

}  // namespace transom::shim
