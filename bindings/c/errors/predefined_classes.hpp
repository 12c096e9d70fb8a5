#pragma once

namespace transom::shim {

struct PredefinedClass {
  int code;
  const char *name;
  const char *meaning;
};

/// Null if the standard defines no such code.
const PredefinedClass *find_predefined_class(int code);

}  // namespace transom::shim
