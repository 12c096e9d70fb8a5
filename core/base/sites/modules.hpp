#pragma once

#include <cstdint>
#include <string_view>

namespace transom::sites {

/// The program or shared library that an address lies in.
struct Module {
  /// Empty for the program, and null for code that belongs to no file.
  const char *path = nullptr;
  /// What the loader added to the file's addresses.
  std::uintptr_t bias = 0;
  /// The segment with the address.
  std::uintptr_t first = 0;
  std::uintptr_t end = 0;

  std::string_view file_name() const;
  /// With the program's own path in place of an empty one. It allocates nothing.
  const char *full_path() const;
  /// One of Transom's libraries that stand between a compiled program and the core.
  bool is_transom() const;
};

Module module_of(std::uintptr_t address);

}  // namespace transom::sites
