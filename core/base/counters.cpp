#include "base/counters.hpp"

#include <array>

namespace transom::counters {

constinit Counter errors("transom_errors", "Calls that raised an error.");
constinit Counter windows("transom_windows", "Windows made.");
constinit Counter adopted_bytes("transom_adopted_bytes", "Bytes of the program's memory adopted.");
constinit Counter sleeps("transom_sleeps", "Times that a waiting thread went to sleep.");
constinit Counter wakeups("transom_wakeups", "Times that this process woke sleeping threads.");

std::span<Counter *const> all() {
  static constexpr std::array table{&errors, &windows, &adopted_bytes, &sleeps, &wakeups};
  return table;
}

}  // namespace transom::counters
