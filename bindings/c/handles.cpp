#include "c/handles.hpp"

#include <dlfcn.h>

#include <string_view>

#include "c/arguments.hpp"
#include "c/foreign_values.hpp"

namespace transom::shim {
namespace {

/// Null unless the number looks like a predefined handle of another ABI.
const char *maker_of_handle(std::uintptr_t number) {
  if (number - misplaced_handle < 4096) return "the standard ABI's";
  // MPICH's have a kind from 1 to 14 in bits 26 to 29, and little else but a datatype's size.
  const auto low = static_cast<std::uint32_t>(number);
  const std::uint32_t kind = low >> 26 & 0xf;
  if (kind >= 1 && kind <= 14 && (low & 0x83ffc080) == 0) return "MPICH's";
  Dl_info symbol{};
  const bool has_name =
      dladdr(reinterpret_cast<void *>(number), &symbol) != 0 && symbol.dli_sname != nullptr;
  return has_name && std::string_view(symbol.dli_sname).starts_with("ompi_") ? "Open MPI's"
                                                                             : nullptr;
}

}  // namespace

void fail_handle(const HandleKind &kind, const char *parameter, std::uintptr_t number,
                 bool is_null) {
  // Outside the library's lifetime, that is the cause which the user needs to hear.
  if (kind.error_class != ErrorClass::info) require_running();
  if (is_null) fail(kind.error_class, parameter, " is ", kind.null_name);
  if (const char *maker = maker_of_handle(number)) {
    fail(kind.error_class, parameter, " (", Hex{number & ~misplaced_handle}, ") is a handle of ",
         "another ABI, ", maker, ": the caller was compiled with another mpi.h than the rest of ",
         "the process. Build all of it with one MPI.");
  }
  fail(kind.error_class, parameter, " (", Hex{number}, ") is no live ", kind.noun,
       ": it was freed, or never set");
}

}  // namespace transom::shim
