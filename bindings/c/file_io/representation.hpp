#pragma once

#include <string>
#include <string_view>

#include "c/file_io/file_object.hpp"

namespace transom::shim {

/// How a file holds the predefined types. It lives as long as the process.
struct Representation {
  enum class Kind { native, external32, registered };

  /// Fails with MPI_ERR_UNSUPPORTED_DATAREP if there is none of that name.
  static const Representation &named(std::string_view name);

  /// The type as the file holds it.
  datatype::DatatypePtr stored(const KeptType &type) const;
  /// Null if the file holds memory's own bytes.
  std::shared_ptr<io::Conversion> conversion(const DatatypeObject &type) const;

  std::string name;
  Kind kind = Kind::native;
  AnyCallback read{static_cast<MPI_Datarep_conversion_function *>(nullptr), false};
  AnyCallback write = read;
  MPI_Datarep_extent_function *extent = nullptr;
  void *extra_state = nullptr;
};

inline KeptType keep_type(const DatatypeObject &object) {
  return {object.shared_type, object.contents, object.permanent_handle};
}

}  // namespace transom::shim
