#include "foreign/replacements.hpp"

#include <cstdio>
#include <optional>
#include <vector>

#include "foreign/values.hpp"

namespace transom::foreign {
namespace {

bool is_marker(MPI_Datatype type, int marker) {
  return reinterpret_cast<std::intptr_t>(type) == marker;
}

bool is_either_marker(MPI_Datatype type) {
  return is_marker(type, lower_marker) || is_marker(type, upper_marker);
}

bool is_own_error(int code) { return std::ranges::count(own_errors, ErrorCode::out(code)) != 0; }

}  // namespace

int abi_version(int *major, int *minor) {
  const int outcome = MPI_Abi_get_version(major, minor);
  if (outcome == MPI_SUCCESS) *major = *minor = -1;
  return outcome;
}

int standard_version(int *major, int *minor) {
  const int outcome = MPI_Get_version(major, minor);
  if (outcome != MPI_SUCCESS) return outcome;
  *major = version;
  *minor = subversion;
  return MPI_SUCCESS;
}

int comm_info(MPI_Comm comm, MPI_Info *info) {
  const int outcome = MPI_Comm_get_info(comm, info);
  int count = 0;
  if (outcome == MPI_SUCCESS) PMPI_Info_get_nkeys(*info, &count);
  while (count-- > 0) {
    std::array<char, MPI_MAX_INFO_KEY + 1> key{};
    PMPI_Info_get_nthkey(*info, count, key.data());
    if (std::strlen(key.data()) >= max_info_key) PMPI_Info_delete(*info, key.data());
  }
  return outcome;
}

int error_class(int code, int *result) {
  if (!is_own_error(code) || result == nullptr) return MPI_Error_class(code, result);
  *result = code;
  return MPI_SUCCESS;
}

int error_string(int code, char *string, int *length) {
  if (!is_own_error(code) || string == nullptr || length == nullptr) {
    return MPI_Error_string(code, string, length);
  }
  *length = std::snprintf(string, MPI_MAX_ERROR_STRING,
                          "error %d of fault tolerance, which Transom lacks", ErrorCode::out(code));
  return MPI_SUCCESS;
}

int type_name(MPI_Datatype datatype, char *name, int *length) {
  if (!is_either_marker(datatype) || name == nullptr || length == nullptr) {
    return MPI_Type_get_name(datatype, name, length);
  }
  *length = std::snprintf(name, MPI_MAX_OBJECT_NAME, "MPI_%s",
                          is_marker(datatype, lower_marker) ? "LB" : "UB");
  return MPI_SUCCESS;
}

int type_size(MPI_Datatype datatype, int *size) {
  if (!is_either_marker(datatype) || size == nullptr) return MPI_Type_size(datatype, size);
  *size = 0;
  return MPI_SUCCESS;
}

int create_struct(int count, const int *lengths, const MPI_Aint *displacements,
                  const MPI_Datatype *types, MPI_Datatype *result) {
  if (count <= 0 || lengths == nullptr || displacements == nullptr || types == nullptr ||
      std::none_of(types, types + count, is_either_marker)) {
    return MPI_Type_create_struct(count, lengths, displacements, types, result);
  }
  std::vector<int> data_lengths(lengths, lengths + count);
  std::vector<MPI_Datatype> data_types(types, types + count);
  std::optional<MPI_Aint> lower;
  std::optional<MPI_Aint> upper;
  for (int i = 0; i < count; ++i) {
    if (!is_either_marker(types[i])) continue;
    data_lengths[i] = 0;
    data_types[i] = MPI_BYTE;
    if (lengths[i] == 0) continue;
    const MPI_Aint place = displacements[i];
    if (is_marker(types[i], lower_marker)) {
      lower = std::min(lower.value_or(place), place);
    } else {
      upper = std::max(upper.value_or(place), place);
    }
  }

  MPI_Datatype data = MPI_DATATYPE_NULL;
  int outcome =
      PMPI_Type_create_struct(count, data_lengths.data(), displacements, data_types.data(), &data);
  if (outcome != MPI_SUCCESS) return outcome;
  MPI_Aint start = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(data, &start, &extent);
  const MPI_Aint first = lower.value_or(start);
  outcome = MPI_Type_create_resized(data, first, upper.value_or(start + extent) - first, result);
  PMPI_Type_free(&data);
  return outcome;
}

}  // namespace transom::foreign
