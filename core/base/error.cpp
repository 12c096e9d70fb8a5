#include "base/error.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace transom {
namespace {

std::string_view limit_behind(int code) {
  switch (code) {
    case EMFILE:
      return " (the limit on open files, ulimit -n, is reached)";
    case ENFILE:
      return " (the system's limit on open files, fs.file-max, is reached)";
    case ENOMEM:
      return " (memory, the address space of ulimit -v, or vm.max_map_count is used up)";
    case ENOSPC:
      return " (memory is used up)";
    case EFBIG:
      return " (the limit on file size, ulimit -f, also applies to shared memory)";
    case EAGAIN:
      return " (a limit on processes or locked memory, ulimit -u or -l, is reached)";
    default:
      return "";
  }
}

}  // namespace

void fail_system(std::string_view action) {
  const int code = errno;
  fail(code == ENOMEM || code == ENOSPC ? ErrorClass::no_memory : ErrorClass::other, "cannot ",
       action, ": ", std::generic_category().message(code), limit_behind(code));
}

void die(std::string_view cause) {
  std::fputs(text("Transom: ", cause, "\n").c_str(), stderr);
  _exit(static_cast<int>(ErrorClass::internal));
}

}  // namespace transom
