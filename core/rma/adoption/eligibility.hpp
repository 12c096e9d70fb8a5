#pragma once

#include <vector>

#include "rma/adoption/memory_map.hpp"

// What the program could notice about adoption. Each function gives the reason against, or null.
namespace transom::rma::adoption {

const char *objection_to_process(const std::vector<Area> &areas);
const char *objection_to_area(const Area &area);

}  // namespace transom::rma::adoption
