#pragma once

#include <mpi.h>

#include <array>
#include <string>

namespace transom::tools {

/// Empty if the key is not set.
inline std::string info_value(MPI_Info info, const char *key) {
  std::array<char, MPI_MAX_INFO_VAL + 1> value{};
  int capacity = value.size();
  int is_set = 0;
  PMPI_Info_get_string(info, key, &capacity, value.data(), &is_set);
  return value.data();
}

/// For the predefined attributes that point to their value.
template <class Value>
Value window_attribute(MPI_Win win, int key) {
  Value *value = nullptr;
  int is_set = 0;
  PMPI_Win_get_attr(win, key, &value, &is_set);
  return is_set != 0 ? *value : Value{};
}

}  // namespace transom::tools
