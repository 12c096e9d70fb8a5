#include "c/handles.hpp"

#include "c/arguments.hpp"

namespace transom::shim {

void fail_handle(const HandleKind &kind, const char *parameter, std::uintptr_t number,
                 bool is_null) {
  // Outside the library's lifetime, that is the cause which the user needs to hear.
  if (kind.error_class != ErrorClass::info) require_running();
  if (is_null) fail(kind.error_class, parameter, " is ", kind.null_name);
  fail(kind.error_class, parameter, " (", Hex{number}, ") is no live ", kind.noun,
       ": it was freed, or never set");
}

}  // namespace transom::shim
