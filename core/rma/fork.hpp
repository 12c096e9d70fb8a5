#pragma once

namespace transom::rma {

/// From now on, the child of a fork gets private copies of adopted pages.
void start_guarding_forks();

}  // namespace transom::rma
