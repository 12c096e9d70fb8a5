#pragma once

#include "base/function_ref.hpp"
#include "datatype/runs.hpp"
#include "rma/control.hpp"

namespace transom::rma {

/// Whether every byte of a target buffer lies in some region of a dynamic window. `region_at` gives
/// the region that holds a byte, or an empty range.
inline bool is_covered(std::int64_t offset, std::int64_t count, const datatype::Datatype &type,
                       FunctionRef<Range(std::int64_t)> region_at) {
  Range region;
  return datatype::all_runs(type, count, [&](std::int64_t first, std::int64_t length) {
    const std::int64_t end = offset + first + length;
    for (std::int64_t byte = offset + first; byte < end; byte = region.end) {
      if (!region.contains({byte, byte + 1})) region = region_at(byte);
      if (region.is_empty()) return false;
    }
    return true;
  });
}

}  // namespace transom::rma
