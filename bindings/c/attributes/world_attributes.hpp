#pragma once

namespace transom::shim {

/// Where the value of MPI_TAG_UB or one of its kin lives. Null for any other key.
int *world_attribute(int keyval);

}  // namespace transom::shim
