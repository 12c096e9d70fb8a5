#pragma once

#include <string>

namespace transom::rma {

/// In which programs this machine, for this user, allows pages to be adopted.
std::string describe_adoption_support();

}  // namespace transom::rma
