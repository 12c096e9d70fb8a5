#pragma once

#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace transom {

/// Numbered as in the standard ABI, so that the shim needs no table.
enum class ErrorClass {
  none = 0,
  buffer = 1,
  count = 2,
  type = 3,
  tag = 4,
  communicator = 5,
  rank = 6,
  request = 7,
  root = 8,
  group = 9,
  operation = 10,
  topology = 11,
  dims = 12,
  argument = 13,
  unknown = 14,
  truncate = 15,
  other = 16,
  internal = 17,
  pending = 18,
  in_status = 19,
  access = 20,
  amode = 21,
  assertion = 22,
  bad_file = 23,
  base = 24,
  conversion = 25,
  disp = 26,
  dup_datarep = 27,
  file_exists = 28,
  file_in_use = 29,
  file = 30,
  info_key = 31,
  info_nokey = 32,
  info_value = 33,
  info = 34,
  io = 35,
  keyval = 36,
  locktype = 37,
  name = 38,
  no_memory = 39,
  not_same = 40,
  no_space = 41,
  no_such_file = 42,
  port = 43,
  quota = 44,
  read_only = 45,
  rma_attach = 46,
  rma_conflict = 47,
  rma_range = 48,
  rma_shared = 49,
  rma_sync = 50,
  service = 51,
  size = 52,
  spawn = 53,
  unsupported_datarep = 54,
  unsupported_operation = 55,
  window = 56,
  rma_flavor = 57,
  proc_aborted = 58,
  value_too_large = 59,
  session = 60,
  errhandler = 61,
  abi = 62,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorClass error_class, const std::string &cause)
      : std::runtime_error(cause), class_(error_class) {}
  ErrorClass error_class() const { return class_; }

 private:
  ErrorClass class_;
};

/// Throws an Error whose cause is the parts joined. They are taken by value, so that a caller's
/// fast path keeps them in registers.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(ErrorClass error_class, Parts... parts) {
  throw Error(error_class, text(parts...));
}

/// Runs a step unless there is a fault already, and keeps its error for later.
template <class Step>
void attempt(std::optional<Error> &fault, Step step) {
  try {
    if (!fault) step();
  } catch (const Error &error) {
    fault = error;
  } catch (const std::bad_alloc &) {
    fault.emplace(ErrorClass::no_memory, "out of memory");
  }
}

/// Throws for the system call that has just set errno, and names the limit if one was reached.
[[noreturn, gnu::cold]] void fail_system(std::string_view action);

/// Ends the process for a fault that has no caller to return to.
[[noreturn, gnu::cold]] void die(std::string_view cause);

}  // namespace transom
