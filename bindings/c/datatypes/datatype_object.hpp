#pragma once

#include <mpi.h>

#include <memory>
#include <utility>

#include "c/attributes/attributes.hpp"
#include "c/handles.hpp"
#include "datatype/buffer.hpp"

namespace transom::shim {

struct Contents;

struct DatatypeObject {
  DatatypeObject(datatype::DatatypePtr type, std::shared_ptr<const Contents> contents,
                 MPI_Datatype permanent_handle = MPI_DATATYPE_NULL)
      : shared_type(std::move(type)),
        contents(std::move(contents)),
        permanent_handle(permanent_handle) {}

  const datatype::Datatype &type() const { return *shared_type; }

  /// An operation that outlives its call keeps a copy, since the user may free the handle.
  datatype::DatatypePtr shared_type;
  /// How the user made it. Null for a named type.
  std::shared_ptr<const Contents> contents;
  /// The one handle of a type that cannot be freed; MPI_DATATYPE_NULL for a derived type.
  MPI_Datatype permanent_handle;
  Labels labels;
};

void publish_predefined_datatypes();

/// The general case of checked_buffer.
void check_buffer(const void *address, MPI_Count count, const datatype::Datatype &type,
                  const char *parameter);

/// Fails for an uncommitted type, for a size past 64 bits, and for data that would lie at the null
/// address. `parameter` names the address.
inline datatype::Buffer checked_buffer(const void *address, MPI_Count count,
                                       const DatatypeObject &object, const char *parameter) {
  const datatype::Datatype &type = object.type();
  MPI_Count bytes = 0;
  // One comparison finds both null and MPI_IN_PLACE.
  if (!type.is_dense() || reinterpret_cast<std::uintptr_t>(address) <= 1 ||
      __builtin_mul_overflow(count, type.size(), &bytes)) [[unlikely]] {
    check_buffer(address, count, type, parameter);
  }
  return {address, count, type};
}

}  // namespace transom::shim
