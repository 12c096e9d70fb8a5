#pragma once

#include <string_view>

// Fills MPI_INFO_ENV, which is empty until the core starts.
namespace transom::shim {

void describe_job_in_environment_info(int ranks);
void add_to_environment_info(const char *key, std::string_view value);

}  // namespace transom::shim
