#pragma once

#include "base/function_ref.hpp"
#include "c/datatypes/contents.hpp"
#include "datatype/signature.hpp"

namespace transom::shim {

/// Gives a type a handle for a scope.
class TemporaryType {
 public:
  explicit TemporaryType(const Contents::Ingredient &type)
      : handle_(publish_ingredient(type)), is_new_(type.permanent_handle == MPI_DATATYPE_NULL) {}
  TemporaryType(const TemporaryType &) = delete;
  TemporaryType &operator=(const TemporaryType &) = delete;
  ~TemporaryType() {
    if (is_new_) retire(&handle_);
  }

  MPI_Datatype handle() const { return handle_; }

 private:
  MPI_Datatype handle_;
  bool is_new_;
};

/// What the calls that made a type would have made where primitives have other sizes and need no
/// alignment. Distances that were given in elements scale, and those in bytes do not.
datatype::DatatypePtr rebuilt(const Contents::Ingredient &type,
                              FunctionRef<std::int64_t(const datatype::Signature &)> size_of);

}  // namespace transom::shim
