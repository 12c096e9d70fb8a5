#pragma once

#include "c/info/info_object.hpp"

namespace transom::shim {

/// The lines "key value" of the file that ROMIO_HINTS names, or null. As in ROMIO, the first
/// line with a key wins. A file is read once.
const InfoObject *hints_from_file();

}  // namespace transom::shim
