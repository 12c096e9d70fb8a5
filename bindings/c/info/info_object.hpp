#pragma once

#include <mpi.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace transom::shim {

struct InfoObject {
  /// In the order that keys were first set.
  std::vector<std::pair<std::string, std::string>> entries;

  std::optional<std::string_view> get(std::string_view key) const;
  /// Nothing unless the value is "true" or "false", in any letter case.
  std::optional<bool> get_boolean(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
};

/// Gives the program a new handle, which it must free.
MPI_Info publish_info(InfoObject info);

/// The value of the key "mpi_memory_alloc_kinds": the kinds of memory that buffers may lie in.
inline constexpr std::string_view memory_kinds = "mpi,system";

}  // namespace transom::shim
