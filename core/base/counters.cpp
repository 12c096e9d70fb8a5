#include "base/counters.hpp"

#include <array>

namespace transom::counters {

constinit Counter errors("transom_errors", "Calls that raised an error.");
constinit Counter sleeps("transom_sleeps", "Times that a waiting thread went to sleep.");
constinit Counter wakeups("transom_wakeups", "Times that this process woke sleeping threads.");
constinit Counter contended_locks("transom_contended_locks",
                                  "Times that a thread found an internal lock taken.");

std::span<Counter *const> all() {
  static constexpr std::array table{&errors, &sleeps, &wakeups, &contended_locks};
  return table;
}

}  // namespace transom::counters
