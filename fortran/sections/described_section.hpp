#pragma once

#include "sections/section.hpp"

namespace transom::fortran {

struct TypeCache;

/// The count and datatype that make C move, in place, what the caller's count and datatype would
/// select from a contiguous copy of an array section.
class DescribedSection {
 public:
  DescribedSection(const CFI_cdesc_t *array, const char *name, MPI_Count count, int datatype);
  DescribedSection(const DescribedSection &) = delete;
  DescribedSection &operator=(const DescribedSection &) = delete;
  ~DescribedSection();

  MPI_Count count() const { return count_; }
  int *datatype() { return &datatype_; }

 private:
  MPI_Count count_;
  int datatype_;
  TypeCache *cache_ = nullptr;
};

}  // namespace transom::fortran
