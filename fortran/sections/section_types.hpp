#pragma once

#include <memory>
#include <type_traits>

#include "sections/section.hpp"

namespace transom::fortran {

struct FreeType {
  void operator()(MPI_Datatype datatype) const { PMPI_Type_free(&datatype); }
};
using OwnedType = std::unique_ptr<std::remove_pointer_t<MPI_Datatype>, FreeType>;

/// A committed datatype for `count` items laid over the section's elements, in array element order.
/// Refuses items that reach outside the section, whose argument is called `name`.
OwnedType section_type(const Shape &shape, const char *name, MPI_Count count,
                       MPI_Datatype datatype);

}  // namespace transom::fortran
