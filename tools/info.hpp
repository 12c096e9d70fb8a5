#pragma once

#include <mpi.h>

#include <array>
#include <string>

namespace transom::profiler {

/// Empty if the key is not set.
inline std::string info_value(MPI_Info info, const char *key) {
  std::array<char, MPI_MAX_INFO_VAL + 1> value{};
  int capacity = value.size();
  int is_set = 0;
  PMPI_Info_get_string(info, key, &capacity, value.data(), &is_set);
  return value.data();
}

}  // namespace transom::profiler
